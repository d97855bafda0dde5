# A qrsh whose port becomes ready while qmaster stands still, or is down, is waited for.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/../start/steps.bash"
hook prolog 'cd /srv/home/alice; touch prolog.$JOB_ID; until [ -e go.$JOB_ID ]; do sleep 0.1; done'
set_queue prolog /srv/lab/prolog
for job in 1 2; do
  as_user alice qrsh echo served >"said.$job" 2>&1 &
  await "test -e prolog.$job"
done
kill -STOP "$(pid_on master qmaster)"
touch go.1
await 'pgrep -x sge_streamer'
sleep 15 # longer than a client has
kill_on master qmaster
touch go.2
await '(($(pgrep -cx sge_streamer) == 2))'
kill_on node1 execd
start_qmaster
on_host node1 sge_execd
wait
run cat said.1 said.2
