# What a new user meets: the settings, completion, and a cluster that is not there.
# nodes: 1
settings=$SGE_ROOT/default/common/settings
completes() { bash --norc -ic "source $settings.sh; _sge \"\$@\"; echo \"\${COMPREPLY[*]}\"" bash "$@" 2>/dev/null; }

check 'the manual is on MANPATH' '[[ $MANPATH == "$SGE_ROOT/man:"* && -e $SGE_ROOT/man/man1/qacct.1 ]]'
check 'in tcsh too' 'env -u MANPATH tcsh -f -c "source $settings.csh; printenv MANPATH" | grep -x "$SGE_ROOT/man:"'
quietly alice qsub -h -b y true
run completes qsub -hold qsub
run completes qconf -shgrp_ qconf
run completes qsub '' -q
run completes qsub m -pe
run completes qsub h_v -l
echo "-u '*'" >"$SGE_ROOT/default/common/sge_qstat"
run completes qdel '' qdel
run completes qsub h_rt=60,h_v -l
COMP_LINE='qsub -l h_rt=60,h_v' run completes qsub 60,h_v =
COMP_LINE='qsub -l h_rt=60,h=no' run completes qsub no =
run completes qstat job,rem -o
run completes qacct failed,t -state
quietly alice qsub -h -N 'ended;$(x)' -b y true
quietly qdel 2
run completes qdel e qdel
run completes qwait e qwait

run env -u SGE_ROOT qstat
on_host node1 "$SGE_ROOT/default/common/sgeexecd" softstop >/dev/null
"$SGE_ROOT/default/common/sgemaster" stop >/dev/null
run qstat
run on_host node1 qstat
on_host node1 "$SGE_ROOT/default/common/sgerelayd" stop
run on_host node1 qstat
