# qrsh carries a gigabyte each way, holds a fast writer back, passes signals on, and takes its job with it.
gigabyte() { head -c 1G /dev/zero; }
check 'a gigabyte in' '[[ $(gigabyte | alice qrsh wc -c) == 1073741824 ]]'
check 'a gigabyte out' '[[ $(alice qrsh head -c 1G /dev/zero | wc -c) == 1073741824 ]]'
head -c 20M /dev/urandom >data
check 'both ways at once' 'alice qrsh cat <data | cmp - data'
check 'a command that reads nothing ends' 'yes | alice qrsh true'
check 'a signal is its status' 'alice qrsh "kill -9 \$\$"; (($? == 137))'
check 'exit 99 and 100 are plain' 'alice qrsh exit 99; (($? == 99)) && { alice qrsh exit 100; (($? == 100)); }'
check 'a missing directory is named' 'alice qrsh -wd /nowhere true 2>&1 | grep /nowhere && drained'

client() { pgrep -f "^qrsh -N $1"; }
job_of() { qstat -u alice | awk -v name="$1" '$3 == name { print $1 }'; }
# shellcheck disable=SC2216 # it is the reader that never reads
{ alice qrsh -N stalled 'touch stalled; yes' | sleep 1000; } 2>/dev/null &
await 'test -e stalled' && await '[[ $(ps -o wchan= -C yes) == *pipe* ]]'
check 'a stalled reader costs no memory' '(($(ps -o rss= -C sge_streamer) < 10000))'
kill -KILL "$(client stalled)"
drained
check 'the job goes with its client' '! pgrep -x yes && qacct -j stalled | grep "^end_reason.*client"'

yes | alice qrsh -N signalled 'trap "exit 5" USR1; touch up; while sleep 0.1; do :; done' 2>/dev/null &
await 'test -e up'
kill -USR1 "$(client signalled)"
wait $!
status=$?
check 'a signal passes unread input' "(($status == 5))"

qmod -d all.q >/dev/null
alice qrsh -N waiting -now n true 2>said &
await '[[ $(job_of waiting) ]]'
qdel "$(job_of waiting)" >/dev/null
wait $!
status=$?
check 'a deleted one says so' "(($status == 1)) && grep deleted said"
alice qrsh -N cancelled -now n true 2>/dev/null &
await '[[ $(job_of cancelled) ]]'
await 'pkill -TERM -f "^qrsh -N cancelled"; [[ -z $(job_of cancelled) ]]'
