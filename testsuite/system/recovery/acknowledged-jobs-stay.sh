# qmaster is killed while clients submit: every job that was acknowledged is there once, and no other.
submit_many() { for _ in {1..150}; do alice qsub -terse -h -b y true; done; } 2>/dev/null
submit_many >first &
submit_many >second &
for round in 20 60; do
  await "((\$(cat first second | wc -l) >= $round))"
  kill -KILL "$(qmaster_pid)"
  await '! qconf -sh'
  start_qmaster
done
wait
check 'the lists agree' 'cmp <(sort -n first second) <(qstat -u alice | awk "NR > 2 { print \$1 }" | sort -n)'
