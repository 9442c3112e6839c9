add_subdirectory(nakretry)
add_subdirectory(nakcast)
