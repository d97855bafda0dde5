# A spool disk that is nearly full takes no new jobs, and a full one no requests. qmaster recovers by itself.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
database=$SGE_ROOT/default/spooldb
write_counted_script
quietly "$common/sgemaster" -qmaster stop
small_disk "$database" 64m
start_qmaster
pid=$(qmaster_pid)
alice qsub counted.sh >/dev/null
await_state 1 r
head -c 12000000 /dev/zero | tr '\0' '#' >large.sh
check 'a job that would not fit is refused' '! alice qsub -h large.sh 2>said && grep "the disk of qmaster.s spool has" said'
alice qsub -h -b y true >/dev/null
fill "$database"
await 'grep "nearly full" "$qmaster_log"'
check 'so is any job once the disk is full' '! alice qsub -h -b y true 2>said && grep "MiB free" said && ! alice qresub 2'
check 'listing and altering go on' '[[ $(queued_jobs) == "1 2" ]] && alice qalter -N renamed 2'

alter_many() { for round in {1..150}; do alice qalter -ac "round=$round,text=$(head -c 100000 large.sh)" 2 || echo refused; [[ -e enough ]] && break; done; echo "$round" >rounds; }
alter_many >altered 2>&1 &
await 'fill "$database"; grep "nothing is acknowledged until" "$qmaster_log"'
touch enough
check 'when a commit fails, clients hear why' '! qstat 2>said && grep "qmaster takes no requests at present: .*spool" said'
touch release
rm "$database/filler"
wait
await_gone 1
await 'quick_job -sync y'
check 'the same qmaster serves again' '[[ $(qmaster_pid) == "$pid" ]] && ! grep refused altered'
check 'the job that ended meanwhile has one record' '(($(records_of 1) == 1))'
kill_on master qmaster
start_qmaster
check 'the change that had to wait is on disk' 'qstat -j 2 | grep -q "round=$(<rounds),"'
