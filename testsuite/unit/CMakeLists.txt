# One program with every test_*.c. Without CUnit it is left out, and testsuite/run counts its tests as skipped.
find_library(CUNIT cunit)
if(CUNIT)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_executable(unit EXCLUDE_FROM_ALL ${sources})
  target_compile_options(unit PRIVATE -O0)
  target_link_libraries(unit PRIVATE sge_client sge_core sge_migrate sge_spool sge_acct sge_scopes sge_topology ${CUNIT} m)
endif()
