# The metrics are well formed, say what the commands say, and stay at 0 when their jobs have gone.
# needs: curl prometheus
# shellcheck source=testsuite/system/metrics/busy.bash
source "${BASH_SOURCE[0]%/*}/busy.bash"
scrape() { curl -fsS -H "Authorization: Bearer $(<token)" http://127.0.0.1:9464/metrics; }
names() { sed -n 's/^\(sge_.*\) [^ ]*$/\1/p' | sort; }
quietly installer master -web
carol qmon -token -read-only >token
check 'promtool accepts those of an empty cluster' 'scrape >empty && promtool check metrics <empty'
make_busy
check 'and of a busy one' 'scrape >busy && promtool check metrics <busy'
check 'the manual lists each' \
  '! sed -n "s/^# TYPE \(\w*\).*/\1/p" busy | while read -r name; do grep -qw "$name" "$SGE_ROOT/doc/monitoring.md" || echo "$name"; done | grep .'
python3 "$testsuite/system/metrics/figures.py"

echo '-- a wait counts from the release of a hold, and lasts until the start'
waited() { scrape | awk '$1 == "sge_job_wait_seconds_sum" { print $2 }'; }
quietly qdel -u '*'
drained
quietly qmod -d '*'
job=$(quick_job -terse -h)
sleep 2
before=$(waited) least=$EPOCHREALTIME
quietly qrls "$job"
released=$EPOCHREALTIME
sleep 1
opened=$EPOCHREALTIME
quietly qmod -e '*'
drained
check 'so it does' "awk 'BEGIN { wait = $(waited) - $before; print wait
  exit !(wait >= $opened - $released && wait <= $EPOCHREALTIME - int($least)) }'"

scrape >idle
check 'no series has vanished' '! comm -23 <(cat empty busy | names | uniq) <(names <idle) | grep .'
check 'those of jobs are 0' \
  'grep -E "^sge_((user_|project_|queue_|waiting_)?(jobs|slots)|resource_booked)\{" idle >counts && ! grep -v " 0$" counts'

echo '-- a closed terminal is no lost job, and a deleted queue leaves no series'
ends() { scrape | awk -v name="sge_job_ends_total{outcome=\"$1\"}" '$1 == name { print $2 }'; }
lost=$(ends lost) deleted=$(ends deleted)
alice timeout 60 sh -c 'qrsh -cwd "touch began; sleep 600" & until [ -e began ]; do sleep 0.1; done; kill $!' </dev/null
drained
check 'it counts as deleted' "[ $(ends lost) = $lost ] && [ $(ends deleted) = $((deleted + 1)) ]"
qconf -sq all.q | sed 's/^qname .*/qname brief.q/' >brief.q
quietly qconf -Aq brief.q
quietly quick_job -q brief.q -sync y
check 'a new queue has series' 'scrape | grep "^sge_queue_jobs.*brief.q"'
drained
quietly qconf -dq brief.q
check 'which go with it' '! scrape | grep brief.q'
