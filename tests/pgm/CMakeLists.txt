nakwin_add_test(policy_test SOURCES policy_test.cc LIBRARIES nakwin::pgm)
target_compile_definitions(policy_test PRIVATE
  NAKWIN_EXAMPLE_POLICY="${PROJECT_SOURCE_DIR}/examples/policy.toml")
nakwin_add_test(protocol_test
  SOURCES delivery_test.cc limits_test.cc membership_test.cc
          policy_on_the_wire_test.cc rate_control_test.cc scale_test.cc
          scenario.cc wire_test.cc
  LIBRARIES simulator absl::strings Boost::headers)
nakwin_add_test(failed_send_test
  SOURCES failed_send_test.cc scenario.cc LIBRARIES simulator)
