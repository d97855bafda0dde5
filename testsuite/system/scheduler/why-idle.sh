# qstat -why -g c sums up the waiting slots by cause, beside the idle ones.
write_shared_wait_script
run qstat -why -g c
add_complex 'lic lic INT <= YES YES 0 0' 'memory memory MEMORY <= YES YES 0 0'
quietly qconf -mattr exechost complex_values lic=1 global
quietly qconf -mattr exechost complex_values memory=8G node1
quietly qconf -mattr exechost complex_values memory=64G node2
printf '{\nname fair\nenabled TRUE\nlimit name each users bob to slots=1\n}\n' >quota && quietly qconf -Arqs quota
quietly qmod -d all.q@node2

alice qsub -l lic=1,memory=6G -t 1-10 -tc 4 wait.sh >/dev/null
bob qsub -l memory=1M -t 1-13:2 /srv/home/alice/wait.sh >/dev/null
await '[[ $(qstat -u \* -s r | grep -c " r ") == 2 ]]'
alice qsub -l memory=4G wait.sh >/dev/null
alice qsub -l memory=10G -pe mpi 2-4 wait.sh >/dev/null
alice qsub -l memory=1T wait.sh >/dev/null
alice qsub -pe mpi 4 wait.sh >/dev/null
alice qsub -hold_jid 1 -t 1-5 wait.sh >/dev/null
alice qhold 7.2-3 >/dev/null
alice qsub -a "$(date -d '+5 hours' +%Y%m%d%H%M)" wait.sh >/dev/null
carol qsub -o /no/such/folder/log -b y true >/dev/null
await_state 9 Eqw
run alice qstat -why -g c
check 'JSON has the same, and it adds up' 'qstat -why -g c -fmt json | python3 -c "
import json, sys
all = json.load(sys.stdin)
assert all[\"waiting_slots\"] == sum(row[\"slots\"] for row in all[\"causes\"]) == 30
assert [row[\"slots\"] for row in all[\"causes\"] if row[\"subject\"] == \"fair/each\"] == [6]
assert all[\"cluster_queues\"] == [dict(name=\"all.q\", free=2, closed=4, reserved=0, used=2, total=8)]"'

echo '# narrowed'
run qstat -why -g c -u bob,carol
run qstat -why -g c -u alice -q '*@node2'
run qstat -why -g c -l memory=32G -u bob
echo '-u $user -s r -f' >.sge_qstat
check 'the files of defaults hide nothing' 'alice qstat -why -g c | grep quota'
rm .sge_qstat
run qstat -why
run qstat -why 1 -g c
run qstat -why -g c -xml
run qstat -why -g c -l nothing=1

echo '# a stopped scheduler'
quietly qconf -kt scheduler
run qstat -why -g c -u bob
quietly qconf -at scheduler
quietly qdel -u '*'
drained

echo '# an advance reservation'
quietly qmod -e all.q
quietly qrsub -u alice -a "$(date -d '+1 hours' +%Y%m%d%H%M)" -d 3600 -pe mpi 8
alice qsub -l h_rt=2:00:00 wait.sh >/dev/null
alice qsub -ar 1 -pe mpi 3 wait.sh >/dev/null
run qstat -why -g c

echo '# more than fits on a screen'
for i in {1..20}; do
  echo "lic$i lic$i INT <= YES YES 0 0"
done >licences
add_complex "$(<licences)"
for i in {1..20}; do
  ((i > 7)) || add_queue "q$i" slots 0
  alice qsub -l "lic$i=1" -t "1-$i" wait.sh >/dev/null
done
run qstat -why -g c
check 'JSON has them all' '[[ $(qstat -why -g c -fmt json | grep -c "\"cause\"") == 22 ]]'
