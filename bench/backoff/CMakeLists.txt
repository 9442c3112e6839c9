nakwin_add_program(backoff_bench
  SOURCES backoff_bench.cc
  LIBRARIES nakwin::window benchmark::benchmark_main)

nakwin_add_program(nakretry_bench
  SOURCES nakretry_bench.cc
  LIBRARIES benchmark::benchmark_main)
add_dependencies(nakretry_bench nakretry)
target_compile_definitions(nakretry_bench PRIVATE
  NAKRETRY="$<TARGET_FILE:nakretry>")

nakwin_add_program(contention_bench
  SOURCES contention_bench.cc
  LIBRARIES nakwin::window absl::str_format)
