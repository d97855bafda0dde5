# The master and the slaves of a parallel job have requests, limits and hooks of their own, also across a restart.
add_complex 'lic lic INT <= YES YES 0 0' 'once once INT <= YES JOB 0 0'
qconf -mattr exechost complex_values lic=10 global >/dev/null
printf '#!/bin/sh\necho "$1 $2" >>/srv/home/alice/hooks\n[ ! -e /srv/home/alice/refuse ]\n' | file hook.sh
for setting in "per_pe_task_prolog $PWD/hook.sh before \$host" "per_pe_task_epilog $PWD/hook.sh after \$host" \
  'master_forks_slaves true' 'daemon_forks_slaves TRUE'; do
  qconf -mattr pe "${setting%% *}" "${setting#* }" mpi >/dev/null
done
only 'per_pe.*|.*_forks_slaves' qconf -sp mpi
file job.sh <<'END'
#!/bin/bash
#$ -cwd -j y -o log -pe mpi 5 -l h_rt=600,lic=1 -umask 077
#$ -scope master -l h=node2,lic=3,mfree=300M -par 1
#$ -scope slave
#$ -l mfree=100M -par 4
PATH=$SGE_BINARY_PATH:$PATH
cut -d' ' -f1,2 "$PE_HOSTFILE"
echo "master: $SGE_HGR_lic $SGE_HGR_m_mem_free $(umask)"
qrsh -inherit node2 true
qrsh -inherit node1 'echo "slaves: $SGE_HGR_lic $SGE_HGR_m_mem_free $(umask)"'
touch ready
until [ -e release ]; do sleep 0.1; done
touch refuse
qrsh -inherit node1 echo not reached 2>/dev/null || echo 'its prolog has stopped the task'
END
run alice qsub -sync r job.sh
await 'test -e ready'
detail 1 '.*resource_list|.*allocation_rule'
qconf -km >/dev/null 2>&1
await '! qconf -sh'
start_qmaster
run eval 'qhost -F lic | grep -m 1 lic='
touch release
await_gone 1
run cat log hooks
run stat -c %a log
check 'the queues stay open' '! qselect -qs E | grep @'

echo '# Reservations and quotas'
printf '{\nname cap\nenabled TRUE\nlimit users {*} to lic=5\n}\n' >cap.rqs
qconf -Arqs cap.rqs >/dev/null
run alice qsub -w e -pe mpi 3 -masterl lic=4 -scope slave -l lic=1 -b y true
run alice qsub -w v -pe mpi 3 -masterl lic=3 -scope slave -l lic=1 -b y true
qconf -drqs cap >/dev/null 2>&1
run qrsub -d 600 -u alice -pe mpi 3 -scope master -l lic=6 -par 1 -scope slave -l lic=1 -par 2
run alice qsub -w p -l lic=3 -b y true
run alice qsub -sync y -o /dev/null -j y -ar 1 -pe mpi 3 -masterl lic=6 -b y true

echo '# Edits go to the scope in force, and the limit is the sum'
job=$(alice qsub -terse -h -pe smp 2 -l lic=1 -scope master -adds l_hard mfree 1M -scope slave -l mfree=9M -o /dev/null -j y \
  -b y "python3 -c 'import time; b = bytearray(99 << 20); time.sleep(99)'")
alice qalter -scope slave -mods l_hard mfree 30M "$job" >/dev/null
detail "$job" '.*resource_list'
alice qrls "$job" >/dev/null
await_gone "$job"
only end_reason qacct -j "$job"

echo '# Mistakes'
run qconf -mattr queue pe_list NONE all.q
for options in '-scope boss' '-masterl lic=1' '-par 2' '-pe mpi 2 -par 0' '-pe mpi 2 -scope slave -soft -l h=node1' \
  '-pe mpi 2 -scope slave -l once=1' '-pe mpi 2 -scope slave -q none.q' '-umask 9' '-sync z' '-dept physics' \
  '-xd --privileged' '-xdv /a:/b' '-bsort S' '-bunit Q' '-bfilter ABC' '-mbind far' '-clearp nothing' '-adds N a b' \
  '-t 1-4 -tc 2 -tcon y'; do
  # shellcheck disable=SC2086
  run alice qsub $options -b y true
done
