nakwin_add_test(window_test
  SOURCES delivery_test.cc model_test.cc nak_test.cc
  LIBRARIES nakwin::window)

# Apart from the rest, because it replaces operator new.
nakwin_add_test(window_memory_test
  SOURCES heap_meter.cc memory_test.cc
  LIBRARIES nakwin::window)

if(NAKWIN_ALL_TESTS)
  find_program(JAVA_PROGRAM java REQUIRED)
  find_file(JGROUPS_JAR jgroups.jar PATHS /usr/share/java REQUIRED)
  nakwin_add_test(jgroups_test SOURCES jgroups_test.cc
    LIBRARIES nakwin::window LABEL lab)
  target_compile_definitions(jgroups_test PRIVATE
    "NAKWIN_JGROUPS_COMMAND=\"'${JAVA_PROGRAM}' -cp '${JGROUPS_JAR}' '${CMAKE_CURRENT_SOURCE_DIR}/JGroupsWindow.java'\"")

  add_test(NAME example.moldudp64_in_tshark COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/moldudp64-in-tshark $<TARGET_FILE:moldudp64>)
  set_tests_properties(example.moldudp64_in_tshark PROPERTIES LABELS lab TIMEOUT 120)
endif()
