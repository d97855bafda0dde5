add_compile_options(-Wconversion -Wmissing-prototypes $<$<BOOL:${SGE_WERROR}>:-Werror>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
  add_compile_options(-Wno-sign-conversion) # it takes `a ? FLAG : 0` for a number that may be negative
endif()

# A library is libs/NAME, and is included as "NAME/file.h". Each is reachable only through a directory of its own,
# so an include that goes against the order below does not compile.
function(sge_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS libs/${name}/*.c)
  set(include ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/libs/${name} ${include}/${name} SYMBOLIC)
  add_library(sge_${name} STATIC ${sources})
  target_include_directories(sge_${name} PUBLIC ${include})
  target_link_libraries(sge_${name} PUBLIC ${ARGN})
endfunction()

function(sge_program name directory pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  install(TARGETS ${name} DESTINATION ${directory}/${SGE_ARCH})
endfunction()

# Static where the system has them so: commands and shepherds then load nothing but libc.
find_library(MSGPACK NAMES libmsgpack-c.a libmsgpackc.a msgpack-c msgpackc REQUIRED)
find_library(SODIUM NAMES libsodium.a sodium REQUIRED)
find_library(JANSSON NAMES libjansson.a jansson REQUIRED)

sge_library(base c dl pthread util) # libc comes first, so that a program loads its other parts only if it needs them
sge_library(model sge_base ${MSGPACK})
sge_library(shares sge_model m)
sge_library(wire sge_shares)
sge_library(spool sge_model db-5.3 z)
sge_library(sched sge_shares)
sge_library(core sge_sched crypto)
sge_library(acct sge_model jansson z m)
sge_library(topology sge_model hwloc)
sge_library(stream sge_base ${SODIUM})
sge_library(scopes sge_base systemd)
sge_library(client sge_wire)
sge_library(standalone sge_wire)
sge_library(views sge_client)
sge_library(migrate sge_wire sge_spool)
sge_library(daemon sge_wire event_core event_openssl ssl crypto systemd ${SODIUM})

sge_program(sge_qmaster bin "daemons/qmaster/*.c;daemons/qmaster/*/*.c" sge_core sge_daemon sge_spool sge_acct sge_client)
target_include_directories(sge_qmaster PRIVATE daemons/qmaster)
sge_program(sge_execd bin daemons/execd/*.c sge_daemon sge_scopes sge_topology)
file(GLOB sources CONFIGURE_DEPENDS daemons/shepherd/*.c)
add_library(shepherd OBJECT ${sources})
target_link_libraries(shepherd PUBLIC sge_model sge_stream)
sge_program(sge_shepherd bin daemons/shepherd/plain/*.c shepherd)
sge_program(sge_shepherd_systemd bin daemons/shepherd/systemd/*.c shepherd sge_scopes)
sge_program(sge_relayd bin daemons/relayd/*.c sge_daemon)

# A command is a file or a directory of clients/.
file(GLOB commands CONFIGURE_DEPENDS clients/*)
list(FILTER commands EXCLUDE REGEX "/qhold.c$")
foreach(path ${commands})
  get_filename_component(name ${path} NAME_WE)
  sge_program(${name} bin "clients/${name}.c;clients/${name}/*.c" sge_views)
endforeach()
target_link_libraries(qacct PRIVATE sge_acct)
target_link_libraries(qconf PRIVATE ${JANSSON})
target_link_libraries(qrsh PRIVATE sge_stream)
target_link_libraries(qlog PRIVATE sge_stream)
# Loading libc and relocating take a fifth of the two commands that scripts run in loops. A call into the name service
# that standalone/ does not stand in for makes the linker warn, and so fails the build.
find_library(STATIC_LIBC libc.a)
if(SGE_STATIC AND STATIC_LIBC AND NOT SGE_SANITIZE)
  foreach(name qsub qstat)
    target_link_libraries(${name} PRIVATE $<TARGET_OBJECTS:sge_standalone>)
    add_dependencies(${name} sge_standalone)
    target_link_options(${name} PRIVATE -static -no-pie -Wl,--fatal-warnings)
  endforeach()
endif()
foreach(name qlogin qsh) # it goes by its name
  install(PROGRAMS $<TARGET_FILE:qrsh> DESTINATION bin/${SGE_ARCH} RENAME ${name})
endforeach()

set(names qhold qrls)
set(verbs VERB_HOLD VERB_RELEASE)
foreach(name verb IN ZIP_LISTS names verbs)
  sge_program(${name} bin clients/qhold.c sge_client)
  target_compile_definitions(${name} PRIVATE COMMAND_NAME="${name}" COMMAND_VERB=${verb})
endforeach()

# So is a small program of utilbin/. Each loads only the libraries that it calls.
file(GLOB utilities CONFIGURE_DEPENDS ../utilbin/*)
foreach(path ${utilities})
  get_filename_component(name ${path} NAME_WE)
  sge_program(${name} utilbin "../utilbin/${name}.c;../utilbin/${name}/*.c" sge_views sge_acct sge_topology sge_spool)
endforeach()
target_link_libraries(sge_import PRIVATE sge_migrate)

# What needs more than a line has a list of its own.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(path ${lists})
  get_filename_component(directory ${path} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
