setenv SGE_ARCH `"$SGE_ROOT/util/arch"`
setenv PATH "${SGE_ROOT}/bin/${SGE_ARCH}:${PATH}"
