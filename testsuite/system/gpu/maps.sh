# Ids go by model, stay with their jobs across restarts and edits, and come from the host's map or else the cluster's.
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'gpu_model gm CSTRING == YES NO NONE 0' \
  'gpu_memory gmem MEMORY <= YES NO 0 0' 'port port RSMAP <= YES JOB NONE 0' 'share share RSMAP <= YES YES NONE 0'
map() { quietly qconf -mattr exechost complex_values "$2" "$1"; }
k80='gpu_model=K80,gpu_memory=12G' a100='gpu_model=A100,gpu_memory=40G'
map node1 "gpu=3(k0[devices=/dev/nvidia4:rw,$k80] a0[uuid=GPU-a0,$a100] a1[uuid=GPU-a1,$a100])"
map node2 'gpu=2(0 1),gpu_model=V100,share=4(a a b b)'
map global 'port=3(6500-6502)'
for request in gpu=2,gpu_model=A100 gpu=3,gpu_model=A100 gpu=1,gpu_model=V100; do
  echo "$request: $(qselect -l $request) / $(qhost -l $request | awk '/^node/ { print $1 }')"
done
file job.sh <<'END'
#$ -cwd -j y -o /dev/null
echo $HOSTNAME $(env | grep -E '^SGE_HGR_|_VISIBLE_DEVICES|^CUDA_DEVICE_ORDER' | sort) >got.$JOB_ID
until [ -e release.$JOB_ID ]; do sleep 0.1; done
END
got() { await "test -s got.$1" && echo "$1: $(<"got.$1")"; }
ask() { echo "qsub $*" && got "$(alice qsub -terse "$@" job.sh)"; }
release() { for job; do touch "release.$job" && await_gone "$job"; done; }

echo '-- by model'
ask -l gpu=1,gpu_model=a100,port=2
ask -l gpu=2,gm='v*',port=1
alice qsub -l gpu=2,gpu_memory=20G job.sh >/dev/null
considered
run states 3
qalter -w p 3 | grep -o '"node.*' | sort
detail 1 resource_map

echo '-- after a restart, and with the map in another order'
restart_nodes
kill -9 "$(qmaster_pid)"
start_qmaster
map node1 "gpu=3(a0[uuid=GPU-a0,$a100] k0[devices=/dev/nvidia4:rw,$k80] a1[uuid=GPU-a1,$a100])"
detail 1 resource_map
ask -l gpu=1
release 2
ask -l port=1,h=node2
release 1
got 3
release 3 5 6
seconds() { qacct -j "$1" | awk '$1 == "ru_wallclock" { print $2 + 0 }'; }
reported=$(qacct -report owner -fmt csv | awk -F, '/alice/ { printf "%.0f", $5 * 3600 }')
check 'GPU-hours are cards times time' '((reported == $(seconds 1) + 2 * $(seconds 2) + 2 * $(seconds 3) + $(seconds 5)))'

echo '-- wishes, repeats and no card'
ask -l gpu=1,h=node1 -soft -l gpu_model=K80
ask -l share=3
ask -l h=node1 -v SGE_HGR_gpu=a0,CUDA_VISIBLE_DEVICES=0

echo '-- bad maps change nothing'
for value in '2(a)' '2(a,b)' '2(0-1[gpu_model=x])' '2(1-0)' '2(a[gpu_model=x] a)' '1(a[colour=red])' '1(a[gpu_model])' \
  '1(a[gpu_memory=much])' '1(a[uuid=x,uuid=y])' '1(a[numa_node=left])' '1(a[devices=/etc/shadow])' 70000; do
  run qconf -mattr exechost complex_values "gpu=$value" node2
done
run qconf -mattr queue complex_values 'gpu=1(a)' all.q
SGE_SINGLE_LINE=1 only complex_values qconf -se node2

echo '-- a property stays a complex of its type'
for edit in '/^gpu_memory /d' '/^gpu_memory /s/MEMORY *<=/BOOL ==/'; do
  qconf -sc | sed "$edit" >complex.conf
  run qconf -Mc complex.conf
done
