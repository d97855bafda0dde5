# shellcheck shell=sh
SGE_ARCH=$("$SGE_ROOT/util/arch")
export SGE_ARCH
export PATH="$SGE_ROOT/bin/$SGE_ARCH:$PATH"
export DRMAA_LIBRARY_PATH="$SGE_ROOT/lib/$SGE_ARCH/libdrmaa.so"
