# Records that cannot be written wait in the spool, across a crash too.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
mkdir /srv/ledgers
small_disk /srv/ledgers 1m
quietly quick_job -sync y
mv "$common/accounting" /srv/ledgers && ln -s /srv/ledgers/accounting "$common"
fill /srv/ledgers
check 'jobs go on' 'quick_job -sync y -t 1-30'
check 'the log names the cause' 'grep "accounting: No space left on device; the records stay in the spool" "$qmaster_log"'
kill_on master qmaster
start_qmaster
rm /srv/ledgers/filler
await '(($(records_of 2) >= 30))'
check 'each record is there once, and whole' '[[ $(qacct -j 2 | awk "/^taskid/ { print \$2 }" | sort -n | xargs) == "$(echo {1..30})" ]]'
