# Driven by ./aimk, which also installs the packages that this needs.
cmake_minimum_required(VERSION 3.18)
project(sge C)

option(SGE_WERROR "Treat warnings as errors" OFF)
option(SGE_STATIC "Link qsub and qstat statically, where libc can be" ON)
option(SGE_SANITIZE "Build with clang's address and undefined-behaviour sanitizers, and for libFuzzer" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_MESSAGE NEVER)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(SGE_ARCH lx-arm64)
else()
  set(SGE_ARCH lx-amd64)
endif()

add_compile_definitions(_GNU_SOURCE $<$<NOT:$<BOOL:${SGE_SANITIZE}>>:_FORTIFY_SOURCE=2>)
add_compile_options(-O2 -g -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-truncation -Wno-format-zero-length
  -Wno-missing-field-initializers
  -fstack-protector-strong -fstack-clash-protection -ffunction-sections -fdata-sections
  -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(-pie -Wl,-z,relro,-z,now,--gc-sections,--as-needed)
if(SGE_SANITIZE)
  add_compile_options(-O1 -w -fno-omit-frame-pointer -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
    -fno-sanitize-coverage=stack-depth
    -fno-sanitize=pointer-overflow) # loops over an empty array add 0 to NULL
  add_link_options(-fsanitize=address,undefined)
  link_libraries(-Wl,-z,undefs) # a shared library gets the sanitizers from the program that loads it
endif()

add_subdirectory(source)
add_subdirectory(testsuite/unit)
add_subdirectory(testsuite/fuzz)
add_subdirectory(testsuite/simulate)
add_subdirectory(testsuite/bench)

install(DIRECTORY dist/ DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY examples doc mpi DESTINATION . USE_SOURCE_PERMISSIONS PATTERN man EXCLUDE)
install(DIRECTORY doc/man DESTINATION .)
# Each DRMAA function's name leads to drmaa(3), and so do the names of Grid Engine's pages for groups of them.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS source/libs/drmaa/drmaa.h)
file(STRINGS source/libs/drmaa/drmaa.h prototypes REGEX "^[a-z].*drmaa_[A-Za-z_]+\\(")
string(REGEX MATCHALL "drmaa_[A-Za-z_]+\\(" functions "${prototypes}")
string(REPLACE "(" "" functions "${functions}")
foreach(name ${functions} drmaa_attributes drmaa_jobcontrol drmaa_jobtemplate drmaa_misc drmaa_session drmaa_submit)
  file(CONFIGURE OUTPUT man3/${name}.3 CONTENT ".so man3/drmaa.3\n")
  install(FILES ${CMAKE_BINARY_DIR}/man3/${name}.3 DESTINATION man/man3)
endforeach()
install(FILES CHANGELOG.md INSTALL README.md DESTINATION .)
