nakwin_add_program(fault_schedules SOURCES ledger.cc main.cc schedule.cc
  LIBRARIES simulator absl::strings)
add_test(NAME FaultSchedules COMMAND fault_schedules 1 500)
set_tests_properties(FaultSchedules PROPERTIES LABELS unit TIMEOUT 300)
