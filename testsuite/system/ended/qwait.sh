# qwait waits through a crash, names what failed, and draws its bar only on a terminal.
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quick() { alice qsub -terse -o /dev/null -j y "$@" >/dev/null; }
write_wait_script
run alice qwait
run alice qwait 9 nothing
run alice qwait 1.2
alice qsub -N part1 -t 1-3 wait.sh >/dev/null
quick -N part2 -h -b y 'exit 4'
alice qwait 'part*' >said 2>&1 &
waiter=$!
alice script -qec 'qwait 1' /dev/null </dev/null >drawn &
drawer=$!
await 'grep "0/3 ended, 0 failed, 3 running" drawn'
crash_and_restart_qmaster
check 'it still waits' "kill -0 $waiter"
alice qrls 2 >/dev/null
touch release
wait $waiter
echo "status $?: $(cat said)"
wait $drawer
check 'the bar ends full' "[[ $? == 0 ]] && grep '\[#*\] 3/3 ended' drawn"

echo '-- a name leaves out what an earlier qwait has seen, once there is a new job'
run alice qwait part2
quick -N part2 -b y true
run alice qwait part2
run bob qwait part2
run bob qwait 2

echo '-- the error state ends the wait'
alice qsub -N stuck -o /no/such/folder/log -b y true >/dev/null
MASK='s/node[12]/nodeN/' run alice qwait stuck
alice qdel stuck >/dev/null

echo '-- a job does not wait for itself'
run alice qsub -sync y -N inner -o /dev/null -j y -b y '$SGE_BINARY_PATH/qwait' inner

echo '-- qsub -sync y names a limit'
run alice qsub -sync y -l h_rt=1 -o /dev/null -j y -b y sleep 60

echo '-- it waits for a qmaster that is away'
kill_on master qmaster
alice qwait inner 2>said &
waiter=$!
await 'grep "does not answer" said'
start_qmaster
wait $waiter
echo "status $?"

echo '-- times are in the zone of whoever asks, and a forecast follows a job that is not needed'
await all_hosts_report
alice qsub -N later -a 203501011200 -l h_rt=60 -b y true >/dev/null
quick -N rescue -hold_jid_fail later -b y true
quick -N retry -hold_jid_ok rescue -b y true
check '-why' 'alice env TZ=JST-9 qstat -why later | grep "01/01/2035 21:00:00"'
MASK='s/^ +([0-9]+) [0-9.]+/\1/' run alice qstat -start
alice qdel later rescue retry >/dev/null

echo '-- and one that has killed a task of a script that exits with 0'
file parallel.sh <<'END'
#$ -cwd -j y -o /dev/null
"$SGE_BINARY_PATH/qrsh" -inherit -noshell "$(sed -n '2s/ .*//p' "$PE_HOSTFILE")" python3 -c 'import time; held = b"x" * 300000000; time.sleep(60)'
exit 0
END
check 'its status is 1' 'alice qsub -sync y -pe mpi 8 -l m_mem_free=20M parallel.sh 2>&1 | grep m_mem_free; [[ ${PIPESTATUS[*]} == "1 0" ]]'
