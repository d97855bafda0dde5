# The master's clock leaps a year ahead, and then two back. No host counts as lost, and jobs go on.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
set_conf max_unheard 0:1:0 reschedule_unknown 0:0:10
quietly "$common/sgemaster" -qmaster stop
leap() { echo "$1" >/srv/lab/clock.new && mv /srv/lab/clock.new /srv/lab/clock; }
leap +0
PATH=$SGE_ROOT/unsanitized:$PATH LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) FAKETIME_TIMESTAMP_FILE=/srv/lab/clock FAKETIME_NO_CACHE=1 \
  FAKETIME_DONT_FAKE_MONOTONIC=1 sge_qmaster
alice qsub -r y counted.sh >/dev/null
quietly quick_job -a "$(date -d '+30 days' +%Y%m%d%H%M)"
await 'test -s starts'
leap +1y
check 'a start time that has passed counts' 'await_gone 2 && (($(records_of 2) == 1))'
check 'jobs run after the leap ahead' 'quick_job -sync y && all_hosts_report'
leap -1y
check 'and after the leap back' 'quick_job -sync y && all_hosts_report && qstat -u "*" -ext -urg && qstat -j 1'
touch release
await_gone 1
check 'the job that ran throughout ran once' '(($(wc -l <starts) == 1 && $(records_of 1) == 1)) && qacct -j 1 | grep "^failed *0"'
