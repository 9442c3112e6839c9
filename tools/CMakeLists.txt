add_subdirectory(nakretry)
