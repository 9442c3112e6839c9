# The programs that run.py starts on the lab's hosts: one workload, three links.
add_library(workload OBJECT workload.cc)
nakwin_configure_target(workload)
target_link_libraries(workload PUBLIC absl::flags absl::flags_parse absl::str_format)

nakwin_add_program(udp_peer SOURCES udp_link.cc LIBRARIES workload)
nakwin_add_program(group_peer SOURCES group_link.cc LIBRARIES workload nakwin::group)

find_library(ZMQ_LIBRARY zmq)
if(ZMQ_LIBRARY)
  nakwin_add_program(zeromq_peer SOURCES zeromq_link.cc
    LIBRARIES workload ${ZMQ_LIBRARY})
endif()
