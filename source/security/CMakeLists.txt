add_library(pam_visit OBJECT lineage.c visit.c)
target_link_libraries(pam_visit PUBLIC sge_model pam)

# They are loaded into sshd, so none of our own names may show.
foreach(name pam_sge_authorize pam_sge-qrsh-setup)
  add_library(${name} MODULE ${name}.c)
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE pam_visit)
  target_link_options(${name} PRIVATE -shared -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  install(TARGETS ${name} DESTINATION lib/${SGE_ARCH})
endforeach()
