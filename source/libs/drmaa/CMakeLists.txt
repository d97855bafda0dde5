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
