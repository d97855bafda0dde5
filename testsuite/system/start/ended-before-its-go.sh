# A run that is ended before its go runs nothing, sends no mail, and leaves nothing.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
collect_letters
write_counted_script
hook prolog 'echo >>/srv/home/alice/prologs'
set_queue prolog /srv/lab/prolog
order_unread -m bse counted.sh
quietly qmod -sj 1
quietly qdel 1
kill -CONT "$(pid_on node1 execd)"
drained
check 'nothing ran' '! test -e prologs -o -e starts'
quietly quick_job -N next -m e
await 'grep Complete letters'
run cat letters
await '[[ -z $(ls "$spool/node1/active_jobs") && $(on_host node1 sh -c "ls /run/sge/*/runs") == id ]]'
check 'its TMPDIR is gone' '! on_host node1 test -e /tmp/1.1.all.q'
