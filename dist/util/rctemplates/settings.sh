# shellcheck shell=sh
SGE_ARCH=$("$SGE_ROOT/util/arch")
export SGE_ARCH
export PATH="$SGE_ROOT/bin/$SGE_ARCH:$PATH"
export DRMAA_LIBRARY_PATH="$SGE_ROOT/lib/$SGE_ARCH/libdrmaa.so"
export MANPATH="$SGE_ROOT/man:${MANPATH:-}" # an empty part stands for the system's pages
# shellcheck source=/dev/null disable=SC3044
case $-:${BASH_VERSION:-} in *i*:?*) shopt -qo posix || . "$SGE_ROOT/util/resources/completion/sge.bash" ;; esac
