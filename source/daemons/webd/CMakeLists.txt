# The page and the description of the API are part of the program: files.inc has a line for each file.
file(GLOB files CONFIGURE_DEPENDS openapi.json page/*)
set(lines "")
foreach(path ${files})
  get_filename_component(name ${path} NAME)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(APPEND lines "EMBED(${symbol}, \"${name}\", \"${path}\")\n")
endforeach()
file(CONFIGURE OUTPUT files.inc CONTENT "${lines}" @ONLY)
set_source_files_properties(files.c PROPERTIES OBJECT_DEPENDS "${files}")

sge_program(sge_webd bin "*.c;api/*.c" sge_views sge_daemon sge_stream event_extra ${JANSSON} m)
target_include_directories(sge_webd PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
