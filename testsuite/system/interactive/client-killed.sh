# A qrsh that is killed leaves no job: in the prolog, before it connects, in the key exchange, and as a task.
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/../start/steps.bash"
set_conf port_range 7100-7109
quietly qconf -rattr pe control_slaves TRUE mpi
hook prolog 'cd /srv/home/alice; touch prolog.$JOB_ID; until [ -e go.$JOB_ID ]; do sleep 0.1; done'
set_queue prolog /srv/lab/prolog
write_wait_script
# client PROGRAM ARGUMENT...: sets `client`.
client() { as_user alice "$@" &>/dev/null & client=$! && disown; }

client qrsh -l h=node1 touch ran
await 'test -e prolog.1'
kill -KILL $client

client qlogin -l h=node1
await 'test -e prolog.2'
kill -STOP $client
touch go.1 go.2
await '(($(pgrep -cx sge_streamer) == 2))'
kill -KILL $client

client qrsh -l h=node2 touch ran
await 'test -e prolog.3'
kill -STOP $client
touch go.3
await '(($(pgrep -cx sge_streamer) == 3))'
streamer=$(pgrep -nx sge_streamer)
kill -STOP "$streamer"
kill -CONT $client
await 'on_host node2 ss -Htn | grep :7100'
kill -KILL $client
kill -CONT "$streamer"

touch go.4
quietly alice qsub -pe mpi 2 -l h=node2 wait.sh
await 'pgrep -f job_scripts/4'
kill -STOP "$(pid_on node2 execd)"
client env JOB_ID=4 qrsh -inherit node2 touch ran
await 'on_host node2 ss -Htnp | awk "/sge_execd/ && \$2 > 500" | grep .'
kill -KILL $client
kill -CONT "$(pid_on node2 execd)"
await 'test -d "$spool/node2/active_jobs/4.1-1"'

await '[[ $(queued_jobs) == 4 && ! -d $spool/node2/active_jobs/4.1-1 ]]'
check 'no command ran' '! test -e ran'
for job in 1 2 3; do accounted $job end_reason; done
