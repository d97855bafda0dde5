# A record has what was granted, and a report goes by that, whatever the configuration says later.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
write_wait_script
add_complex 'gpu gpu INT <= YES YES 0 0' 'vcs vcs INT <= YES JOB 0 0' 'port port INT <= YES HOST 0 0' \
  'disk disk MEMORY <= YES YES 1G 0' 'excl excl BOOL EXCL YES YES 0 0'
quietly qconf -rattr exechost complex_values gpu=4,port=2,excl=true node1
quietly qconf -rattr exechost complex_values gpu=4,port=2,disk=8G node2
quietly qconf -rattr exechost complex_values vcs=5 global
printf 'slots 3600\n' >slots
printf 'gpu 3600\n' >cards
lasts() { await "holds \"r['$1']['slot_hours'] * 3600 >= $2\" -report name"; }
finish() { touch "release.$1" && await_gone "$1" && await_accounted "$1"; }

echo '== two hosts, and an amount that changes'
alice qsub -N wide -pe mpi 6 -masterq all.q@node1 -l gpu=1,vcs=3,port=1,h_rt=600,h_vmem=1G wait.sh >/dev/null
await_state 1 r
lasts wide 12
check 'a running job counts, and is marked' "holds \"r['wide']['running'] == 1 and 'still running' in d['notes'][0]\" -report name"
check 'unless only ended ones are asked for' "holds \"not r and 'running' not in t\" -report name -ended"
quietly qalter -when now -l vcs=1 1
crash_and_restart_qmaster
lasts wide 30
finish 1
granted 1
columns=(-columns 'jobs,slot_hours,gpu_hours,vcs_hours,port_hours,disk_hours,mem_requested_hours,time_eff')
check 'it counts on each host, and once in all' "holds \"near(r['node1']['slot_hours'], 2 * r['node2']['slot_hours']) and \
  r['node1']['jobs'] == r['node2']['jobs'] == t['jobs'] == 1 and d['judged_records'] == 0\" -report host"
check 'also under -h' "holds \"r['alice']['disk_hours'] == r['alice']['slot_hours'] == r['alice']['gpu_hours'] > 0\" -report -h node2 \"\${columns[@]}\""
check 'the licences are between the two amounts' "holds \"t['slot_hours'] / 6 < t['vcs_hours'] < t['slot_hours'] / 2 and \
  near(t['port_hours'] * 3, t['slot_hours']) and t['mem_requested_hours'] == t['slot_hours'] and 0 < t['time_eff'] < 20\" -report \"\${columns[@]}\""
qacct -report -ended "${columns[@]}" -fmt csv >before
qconf -sc | sed -E '/^gpu /s/YES +YES/YES JOB/' >complexes && quietly qconf -Mc complexes
check 'a change of the complex changes no report' 'qacct -report -ended "${columns[@]}" -fmt csv | cmp - before'

echo '== an exclusive job'
alice qsub -N alone -l excl,gpu=1 wait.sh >/dev/null
await_state 2 r
lasts alone 2
finish 2
granted 2
for rates in slots cards; do
  check "it pays for the host's $rates" "holds \"near(t['cost'], 4 * 3600 * t['slot_hours']) and near(t['exclusive_hours'], 3 * t['slot_hours'])\" \
    -report -j 2 -rates $rates -columns +exclusive_hours"
done

echo '== held, and then suspended across a restart'
alice qsub -h -N paused -l gpu=1 wait.sh >/dev/null
sleep 4
quietly qrls 3
await_state 3 r
quietly qmod -sj 3
crash_and_restart_qmaster
await "holds \"t['suspended_hours'] * 3600 >= 4\" -report -j 3 -columns suspended_hours"
quietly qmod -usj 3
finish 3
check 'suspended time is free of slots' "holds \"t['suspended_hours'] > 0.001 and abs(t['cost'] - 3600 * (t['slot_hours'] - t['suspended_hours'])) < 0.01\" \
  -report -j 3 -rates slots -columns +suspended_hours"
check 'but not of cards' "holds \"abs(t['cost'] - 3600 * t['slot_hours']) < 0.01\" -report -j 3 -rates cards"
check 'the hold is no part of the eligible wait' "holds \"t['wait_max'] - t['eligible_wait_max'] >= 3\" -report -j 3 -columns all"

echo '== a job that works on while it should be suspended'
file busy.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null
echo $$ >busy.pid
until [ -e release.4 ]; do :; done
END
alice qsub -N woken -l h=node1 busy.sh >/dev/null
await 'test -s busy.pid'
quietly qmod -sj 4
await "holds \"t['suspended_hours'] > 0\" -report -j 4 -columns suspended_hours"
on_host node1 kill -CONT "$(cat busy.pid)"
await "holds \"t['cpu_hours'] * 3600 > 3\" -report -j 4"
finish 4
check 'pays for its CPU time' "holds \"t['cost'] >= int(t['cpu_hours'] * 3600) >= 3\" -report -j 4 -rates slots"

echo '== without the JSON, records are judged'
mv "$common/accounting.jsonl" elsewhere
check 'by the present complexes' "holds \"d['judged_records'] == 4 and near(r['wide']['gpu_hours'] * 6, r['wide']['slot_hours']) and \
  near(r['alone']['exclusive_hours'], 3 * r['alone']['slot_hours'])\" -report name -columns +exclusive_hours"
quietly qconf -km
await '! qconf -sh'
check 'also while qmaster is down, which is said' "holds \"near(r['wide']['disk_hours'], r['wide']['slot_hours']) and \
  'Running jobs are left out' in d['notes'][-1]\" -report name -columns +disk_hours"
