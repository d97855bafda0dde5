# The library shows only the standard's names, serves many threads, and runs the examples.
# needs: python3-drmaa
lib=$SGE_ROOT/lib/$SGE_ARCH
build() { cc -pthread -o "$1" "$2" -I"$SGE_ROOT/include" -L"$lib" -Wl,-rpath,"$lib" -ldrmaa; }
nm -D --defined-only "$lib/libdrmaa.so.1.0" | awk '{ count[$3 ~ /^drmaa_/]++ } END { print count[1], "names, and", count[0] + 0, "others" }'
readelf -d "$lib/libdrmaa.so" | grep -o 'soname.*'
check 'the header is C89' 'cc -std=c89 -pedantic -Werror -fsyntax-only "$SGE_ROOT/include/drmaa.h"'
build threads "${BASH_SOURCE[0]%/*}/threads.c"
run alice ./threads

examples=$SGE_ROOT/examples/drmaa
build run_and_wait "$examples/run_and_wait.c"
MASK='/^  /{ /^  (exit_status|signal)=/!d }' run alice ./run_and_wait sh -c 'exit 5'
MASK='/^  /d' run alice ./run_and_wait /nonesuch
alice "$examples/bulk.py" | sort
run grep . square.*
contact=$(alice "$examples/rejoin.py" start /bin/false)
await_accounted 105
alice "$examples/rejoin.py" collect "$contact"
