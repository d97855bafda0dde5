# Each NAME.c is a libFuzzer target. Any build can compile them, for lint; only a sanitized one links them.
file(GLOB qmaster CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/source/daemons/qmaster/*.c)
list(FILTER qmaster EXCLUDE REGEX "/(main|store).c$") # inner_master.h includes these two
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(libraries sge_daemon sge_spool sge_sched sge_acct sge_client sge_stream)

add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzz_targets PRIVATE ${libraries})
if(SGE_SANITIZE)
  add_library(fuzz_qmaster STATIC EXCLUDE_FROM_ALL ${qmaster})
  target_link_libraries(fuzz_qmaster PUBLIC ${libraries})
  add_custom_target(fuzzers)
  foreach(path ${sources})
    get_filename_component(name ${path} NAME_WE)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${path})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_qmaster -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endif()
