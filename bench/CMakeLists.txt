find_package(benchmark REQUIRED)
add_subdirectory(network)
add_subdirectory(backoff)
add_subdirectory(scaling)
