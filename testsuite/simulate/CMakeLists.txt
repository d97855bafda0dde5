file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(simulate EXCLUDE_FROM_ALL ${sources})
target_link_libraries(simulate PRIVATE sge_core)
