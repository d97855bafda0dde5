# The errors, dependencies and scattered tasks of the first release's jobs are whole in this one, also after a restart.
# nodes: 1
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../lab/faults.sh"
as_user alice qsub -sync y -t 1-3 -o /srv/lab/logs/out -j y -b y true >told 2>&1
{
  quick_job -N wide -h -t 1-1000
  alice qdel 2 -t 2-1000:2
  quick_job -h -t 1-1000 -hold_jid_ad wide
  quick_job -hold_jid_ok 1 -hold_jid wide
} >/dev/null
state() { qstat -u alice && qstat -j 1,2,3,4 | sort; } # that release lists errors as they came
state >before
tar -C "$NEW_ROOT" -c . | tar -C "$SGE_ROOT" -x --no-overwrite-dir
for host in master node1; do quietly on_host $host "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh"; done
check 'they are as they were' 'state | diff before -'
crash_and_restart_qmaster
check 'and stay so' 'state | diff before -'
wire alice <<'END'
WATCH, OUTCOME = 6, 7
client = connect()
client.sendall(struct.pack('>HHII', 1, WATCH, len(pack({1: 1})), 0) + pack({1: 1}))
print([answer(client)[0] for _ in range(4)].count(OUTCOME), 'outcomes are kept for a client that waits')
END
check 'tasks that it ended do not pass for successes' 'alice qstat -s f -j 2 | grep -E " unknown .* 2-1000:2 "'
mkdir -m 777 /srv/lab/logs
quietly alice qmod -cj 1
quietly alice qdel 2 3
drained
check 'the job that needed its success runs' 'qacct -j 4 | grep "^failed  *0"'
