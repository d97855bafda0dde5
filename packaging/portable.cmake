# The toolchain of a release: this system's gcc, against what packaging/sysroot has put into build/sysroot.
get_filename_component(sysroot ${CMAKE_CURRENT_LIST_DIR}/../build/sysroot ABSOLUTE)
execute_process(COMMAND gcc -print-multiarch OUTPUT_VARIABLE multiarch OUTPUT_STRIP_TRAILING_WHITESPACE)

set(CMAKE_C_COMPILER gcc)
set(SGE_STATIC OFF CACHE BOOL "") # a release has no copy of glibc, so that a host's updates reach it
set(CMAKE_LIBRARY_PATH ${sysroot}/lib)
# This system's headers come last, so that they serve only for the other libraries.
set(CMAKE_C_FLAGS_INIT "'--sysroot=${sysroot}/glibc' '-B${sysroot}/glibc/usr/lib64' '-L${sysroot}/lib' \
'-L${sysroot}/glibc/lib64' -idirafter /usr/include/${multiarch} -idirafter /usr/include")
# libpam and libsystemd are this system's, and need its glibc.
set(CMAKE_C_STANDARD_LIBRARIES "-Wl,--allow-shlib-undefined -lmissing -lz -lzstd -lm -ldl -lpthread" CACHE STRING "")
