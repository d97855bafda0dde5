setenv SGE_ARCH `"$SGE_ROOT/util/arch"`
if (! $?PATH) setenv PATH /usr/bin:/bin
setenv PATH "${SGE_ROOT}/bin/${SGE_ARCH}:${PATH}"
setenv DRMAA_LIBRARY_PATH "${SGE_ROOT}/lib/${SGE_ARCH}/libdrmaa.so"
if (! $?MANPATH) setenv MANPATH ""
setenv MANPATH "${SGE_ROOT}/man:${MANPATH}"
