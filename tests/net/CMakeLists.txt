add_library(test_peer STATIC peer.cc)
nakwin_configure_target(test_peer)
target_compile_options(test_peer PRIVATE -O1)
target_include_directories(test_peer PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_peer PUBLIC nakwin::group GTest::gtest)

nakwin_add_test(group_test SOURCES delivery_test.cc operations_test.cc
  LIBRARIES test_peer LABEL loopback)
nakwin_add_test(group_threads_test SOURCES threads_test.cc
  LIBRARIES test_peer LABEL threads)

add_test(NAME Example.Chat
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/chat_test.sh $<TARGET_FILE:chat>)
set_tests_properties(Example.Chat PROPERTIES LABELS loopback TIMEOUT 60)
