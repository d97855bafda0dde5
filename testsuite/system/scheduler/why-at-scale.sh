# qstat -why takes a few lines for 400 hosts whose figures differ, and for a thousand predecessors.
set_conf qmaster_params SIMULATE_EXECDS=true
add_complex 'disk disk INT <= YES YES 0 0'
for number in $(seq 100 499); do
  printf 'hostname sim%s\ncomplex_values disk=%s\n' "$number" "$number" >host.conf
  quietly qconf -Ae host.conf
done
add_queue sim.q hostlist "$(seq -s ' ' -f 'sim%.0f' 100 499)" slots 2
quietly qmod -d all.q 'sim.q@sim10*'
alice qsub -N half -q sim.q -t 1-780 -l disk=50 -b y sleep 1000 >/dev/null
await '(($(qstat -u alice -s r | grep -c half) == 780))'
alice qsub -N big -q sim.q -l disk=450 -b y true >/dev/null
alice qsub -N huge -q sim.q -l disk=500 -h -b y true >/dev/null
alice qsub -N lost -l 'hostname=sim1??&sim2??' -b y true >/dev/null
MASK='s/priority [0-9.]+/priority P/' run qstat -why big huge lost
check 'its start is worked out too' 'qstat -start big | grep "job 1 (half) is in its way"'

alice bash -c 'for _ in $(seq 1000); do qsub -N step -q all.q -b y true; done' >/dev/null
quietly alice qhold 700 800
alice qsub -N last -hold_jid step,half -b y true >/dev/null
run qstat -why last
