# Scripts look for these two in bin and in utilbin.
foreach(name qevent qping)
  install(CODE "set(utilbin \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/utilbin/${SGE_ARCH}\")
    file(MAKE_DIRECTORY \"\${utilbin}\")
    file(CREATE_LINK ../../bin/${SGE_ARCH}/${name} \"\${utilbin}/${name}\" SYMBOLIC)")
endforeach()
