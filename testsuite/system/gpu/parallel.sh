# Each host's tasks get that host's cards and the job's global ids; and with -binding, cores near the card.
export HWLOC_SYNTHETIC='package:2 numa:1 core:2 pu:1'
restart_nodes
add_complex 'gpu gpu RSMAP <= YES YES NONE 0' 'port port RSMAP <= YES JOB NONE 0' 'scratch scratch MEMORY <= YES YES 0 0' \
  'licence licence INT <= YES JOB 0 0'
map() { quietly qconf -mattr exechost complex_values "$2" "$1"; }
map node1 'gpu=2(n0[devices=/dev/nvidia0:rw,numa_node=1] n1[devices=/dev/nvidia1:rw,numa_node=0])'
map node2 'gpu=2(r0[devices=/dev/kfd:rw;/dev/dri/renderD128:rw] r1[devices=/dev/kfd:rw;/dev/dri/renderD129:rw])'
map global 'port=2(6500 6501),scratch=1M,licence=5'
quietly qconf -mattr pe control_slaves TRUE mpi
file show.sh <<'END'
#!/bin/sh
echo $HOSTNAME $(env | grep -E '^SGE_HGR_|^SGE_BINDING|_VISIBLE_DEVICES' | sort)
END
file job.sh <<'END'
./show.sh
PATH=$SGE_BINARY_PATH:$PATH
qrsh -inherit node2 $PWD/show.sh
qstat -j $JOB_ID | grep ^resource_map
END
alice qsub -sync y -cwd -j y -o spread -pe mpi 4 -masterq all.q@node1 -l gpu=1,port=1,scratch=1K,licence=3 job.sh >/dev/null
run cat spread
alice qsub -sync y -cwd -j y -o near -binding env linear:2 -l gpu=1,h=node1 show.sh >/dev/null
alice qsub -sync y -cwd -j y -o near -binding env linear:2 -l gpu=2,h=node1 show.sh >/dev/null
run cat near

echo '-- the devices of a global map count on every host'
quietly qconf -dattr exechost complex_values gpu node2
map global 'gpu=1(g[devices=/dev/nvidia0:rw])'
alice qsub -sync y -cwd -j y -o none -l h=node2 show.sh >/dev/null
run cat none
