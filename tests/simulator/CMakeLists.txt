add_library(simulator STATIC channel.cc experiments.cc simulator.cc)
nakwin_configure_target(simulator)
target_include_directories(simulator PUBLIC ..)
target_link_libraries(simulator PUBLIC nakwin::pgm)
