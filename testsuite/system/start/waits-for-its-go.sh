# Nothing of a job runs before qmaster lets it, whoever dies meanwhile; then it runs once, with one letter of each kind.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
collect_letters
write_counted_script
hook prolog 'echo >>/srv/home/alice/prologs'
set_queue prolog /srv/lab/prolog
order_unread -N a -m bse counted.sh
kill -STOP "$(pid_on master qmaster)"
kill -CONT "$(pid_on node1 execd)"
await 'on_host node1 test -d /tmp/1.1.all.q'
first=$(<"$spool/node1/active_jobs/1.1/pid")
kill -KILL "$first"
await 'second=$(<"$spool/node1/active_jobs/1.1/pid") && ((second && second != first))'
kill_on node1 execd
check 'a second shepherd waits, and nothing has run or been sent' '! has_ended $second && ! test -e prologs -o -e starts -o -s letters'
kill -CONT "$(pid_on master qmaster)"
on_host node1 sge_execd
await 'test -s starts'
quietly qmod -sj 1
await 'grep Suspended letters'
kill_on node1 execd
on_host node1 sge_execd
await all_hosts_report
quietly qmod -usj 1
touch release
await 'grep Complete letters'
drained
check 'it ran once' '(($(cat prologs starts | wc -l) == 2 && $(records_of 1) == 1))'
run sort letters
