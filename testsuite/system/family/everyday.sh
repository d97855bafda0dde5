# -tcon, -dept, -sync rx, m_mem_free's limit, and the options that have nothing to do.
write_wait_script
alice qsub -sync r -si 7 -rdi y -l d_rt=0:30:00,h_rt=2-00:00:00 wait.sh
detail 1 'hard resource_list'
alice qsub -t 1-8 -tcon y wait.sh >/dev/null
considered
run states 2
run eval 'qstat -why 2 | grep together'
alice qhold 2.8 >/dev/null
touch release.1
await_gone 1
considered
check 'a held task holds them all' '[[ $(states 2) != *r* ]]'
run eval 'qstat -why 2 | tail -1'
set_conf max_aj_instances 7
alice qrls 2.8 >/dev/null
run eval 'qstat -why 2 | tail -1'
set_conf max_aj_instances 8
await_state 2 'r r r r r r r r'
touch release
drained

for name in physics biology; do
  printf 'name %s\ntype DEPT\nfshare 0\noticket 0\nentries alice\n' $name >department
  qconf -Au department 2>/dev/null
done
run alice qsub -sync rx -o /dev/null -j y -b y 'exit 3'
accounted 5 department
alice qsub -o /dev/null -j y -dept physics -b y true >/dev/null
accounted 6 department

alice qsub -o /dev/null -j y -l mfree=50M -b y -shell n python3 -c 'import time; held = b"x" * 200_000_000; time.sleep(60)' >/dev/null
accounted 7 'failed|exit_status'
check 'it is not listed until it is defined' '! qconf -sc | grep m_mem_free && ! qhost -F | grep m_mem_free'
check 'but each host has it' '(($(qhost -F mfree | grep -c m_mem_free=) == 2))'

alice qsub -sync r -h -b y true >waited 2>&1 &
await_state 8 hqw
qdel 8 >/dev/null
wait $!
echo "status $?: $(tail -n 1 waited)"
