# One program with every test_*.c. Without CUnit it is left out, and testsuite/run counts its tests as skipped.
find_library(CUNIT cunit)
if(CUNIT)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  set(qstat ${PROJECT_SOURCE_DIR}/source/clients/qstat) # its views, which print without a cluster
  add_executable(unit EXCLUDE_FROM_ALL ${sources} ${qstat}/columns.c ${qstat}/rows.c ${qstat}/text.c ${qstat}/xml.c
                 ${qstat}/xml_details.c)
  target_include_directories(unit PRIVATE ${PROJECT_SOURCE_DIR}/source/clients)
  target_compile_options(unit PRIVATE -O0)
  target_link_libraries(unit PRIVATE sge_views sge_core sge_migrate sge_spool sge_acct sge_scopes sge_topology ${CUNIT} m)
endif()
