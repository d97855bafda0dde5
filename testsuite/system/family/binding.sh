# Units that the scheduler books, and the masks of resource maps, reach the job; a restart frees none of them.
qconf -ke node1,node2 >/dev/null 2>&1
await '! pgrep -x sge_execd'
for node in node1 node2; do
  on_host $node env HWLOC_SYNTHETIC='pack:2 numa:1 l3:1 core:2 pu:2' sge_execd >/dev/null 2>&1
done
await '! qselect -qs u | grep -q @'
file show.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null -binstance env
echo "$SGE_BINDING_INSTANCE $SGE_BINDING_CPUSET $SGE_BINDING_TOPOLOGY [$SGE_BINDING] $SGE_HGR_gpu" >new.$JOB_ID
[ -z "$PE" ] || cat "$PE_HOSTFILE" >>new.$JOB_ID
mv new.$JOB_ID "bound.$JOB_ID"
until [ -e release ] || [ -e "release.$JOB_ID" ]; do sleep 0.1; done
END
bound() { await "test -e bound.$1" && cat "bound.$1"; }
alice qsub -l h=node1 -bunit T -bamount 1 show.sh >/dev/null
bound 1
alice qsub -l h=node1 -bunit N -bamount 1 show.sh >/dev/null
bound 2
alice qsub -l h=node1 -bamount 2 show.sh >/dev/null
qconf -km >/dev/null 2>&1
await '! qconf -sh'
start_qmaster
considered -l h=node1
run eval 'qstat -why 3 | grep node1'
touch release.1
bound 3
check 'the layout is no load value' '! qconf -se node1 | grep m_layout'
touch release
drained
alice qsub -pe mpi 4 -par 2 -bamount 1 -bfilter ScCSCC -binstance pe show.sh >/dev/null
bound 5 | sort

add_complex 'gpu gpu RSMAP <= YES HOST 0 0'
qconf -mattr exechost complex_values 'gpu=1(GPU1:SCcScc)' node1 >/dev/null
alice qsub -l gpu=1 -bunit T -bamount 2 show.sh >/dev/null
bound 6
set_conf binding_params enabled=true,implicit=true,mode=default,default_unit=T,on_any_host=false,filter=first_core
alice qsub -l h=node2 show.sh >/dev/null
bound 7
drained

echo '# On the real processors'
set_conf binding_params NONE
restart_nodes
topology=$(qhost -h node1 -F m_topology | sed -n 's/.*m_topology=//p')
qconf -mattr exechost complex_values "gpu=1(GPU1:${topology%%C*}C)" node1 >/dev/null
inside() { alice qrsh -l h=node1 "${@:2}" "$1"; }
check 'a mask binds the job' '(($(inside nproc -l gpu=1) == $(inside nproc -bamount 1)))'
job=$(alice qsub -terse -sync y -bamount 1 -l h=node1 -o /dev/null -j y -b y true)
SGE_DIALECT=uge only bound_cores qacct -j "$job"
check 'a thread is one processor' '(($(inside nproc -bunit T -bamount 1) == 1))'
check 'the mask is no part of the id' '[[ $(inside "printenv SGE_HGR_gpu" -l gpu=1) == GPU1 ]]'
policy='python3 -c "import ctypes; mode = ctypes.c_int(); ctypes.CDLL(None).syscall(239, ctypes.byref(mode), 0, 0, 0, 0); print(mode.value)"'
if [[ $(uname -m) == x86_64 ]] && python3 -c 'import ctypes, sys; sys.exit(ctypes.CDLL(None).syscall(238, 0, 0, 0))'; then
  [[ "$(inside "$policy" -bamount 1 -mbind cores:strict) $(inside "$policy" -mbind round_robin)" == '2 3' ]] || echo 'WRONG: -mbind'
fi
check 'a job with -mbind runs' 'inside true -bamount 1 -mbind cores'
