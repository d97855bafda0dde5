# The name and the soname are Grid Engine's. A thread of the library may outlive dlclose(), so it is never unloaded.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(drmaa SHARED ${sources})
target_link_libraries(drmaa PRIVATE sge_client pthread)
target_link_options(drmaa PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,-z,defs,-z,nodelete)
get_target_property(options drmaa LINK_OPTIONS)
list(REMOVE_ITEM options -pie)
set_target_properties(drmaa PROPERTIES SOVERSION 1.0 LINK_OPTIONS "${options}"
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS drmaa DESTINATION lib/${SGE_ARCH})
install(FILES drmaa.h DESTINATION include)

# Its users in this tree are built too, so that the linters see them.
foreach(path examples/drmaa/run_and_wait.c testsuite/bench/drmaa_submit.c testsuite/system/drmaa/threads.c)
  get_filename_component(name ${path} NAME_WE)
  add_executable(drmaa_user_${name} ${PROJECT_SOURCE_DIR}/${path})
  target_include_directories(drmaa_user_${name} PRIVATE .)
  target_link_libraries(drmaa_user_${name} PRIVATE drmaa pthread)
endforeach()
