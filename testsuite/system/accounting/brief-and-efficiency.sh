# qacct -brief, -state and -eff on files, of this Grid Engine and of others, with and without the JSON file.
# record JOB TASK FAILED EXIT START END SLOTS CPU RU_MAXRSS_KIB MAXVMEM CATEGORY [HOST [PE_TASK]]
record() {
  local pe=NONE
  (($7 == 1)) || pe=mpi
  echo "all.q:${12:-node1}:lab:alice:job$1:$1:sge:0:1706738000:$((1706740000 + $5)):$((1706740000 + $6)):$3:$4:$(($6 - $5)):1:0:$9:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:defaultdepartment:$pe:$7:$2:$8:0:0:${11}:0:${13:-NONE}:${10}:0:0"
}
# beside JOB TASK FAILED EXIT START END MAXRSS [MEMBERS]
beside() {
  echo "{\"job_number\":$1,\"task_number\":$2,\"start_time\":$((1706740000 + $5))000000,\"end_time\":$((1706740000 + $6))000000,\"owner\":\"alice\",\"job_name\":\"job$1\",\"failed\":$3,\"exit_status\":$4,${8:-}\"usage\":{\"eusage\":{\"maxrss\":$7}}}"
}
M=$((1024 * 1024))
asked='-l h_rt=3600,h_vmem=1G'
{
  record 1 10 0 0 0 100 1 90 1024 $((300 * M)) "$asked"
  record 1 2 25 137 0 50 1 40 1024 $((200 * M)) "$asked" node2
  record 1 3 37 137 0 3601 1 3500 1024 $((300 * M)) "$asked"
  record 1 4 37 137 0 20 1 10 1024 $((1030 * M)) "$asked"
  record 1 5 100 137 0 30 1 10 1024 $((100 * M)) "$asked"
  record 1 6 100 139 0 40 1 10 1024 $((100 * M)) "$asked"
  record 1 7 19 0 0 60 1 10 1024 $((100 * M)) "$asked"
  record 2 0 0 0 0 100 4 99 $((100 * 1024)) $((150 * M)) '-l h_rss=2G -pe mpi 4' node2 1.node2
  record 2 0 0 0 200 300 4 98 $((200 * 1024)) $((250 * M)) '-l h_rss=2G -pe mpi 4' node2 2.node2
} >accounting.1
{
  record 1 2 0 7 60 160 1 80 1024 $((400 * M)) "$asked"
  record 2 0 0 1 0 400 4 3 $((10 * 1024)) $((20 * M)) '-l h_rss=2G -pe mpi 4'
  record 3 0 44 137 0 10 1 5 1024 $M NONE | sed 's/$/:NONE:NONE:5242880:0:login:NONE:qsub/'
  record 4 0 100 137 0 10 1 5 1024 $M NONE | sed 's/$/:NONE:bob@login:5242880:0:login:NONE:qsub/'
} >accounting
echo '# by the figures alone'
run qacct -j -brief accounting.1 accounting
run qacct -j 2 -eff accounting.1 accounting

{
  beside 1 10 0 0 0 100 $((250 * M))
  beside 1 2 25 137 0 50 $((150 * M)) '"end_reason":"rescheduled by root@master",'
  beside 1 3 37 137 0 3601 $((250 * M)) '"end_reason":"exceeded its limit h_rt=3600",'
  beside 1 4 37 137 0 20 $((900 * M)) '"end_reason":"exceeded its limit h_vmem=1G",'
  beside 1 5 100 137 0 30 $((50 * M)) '"deleted_by":"alice@master","end_reason":"deleted by alice@master",'
  beside 1 6 100 139 0 40 $((50 * M))
  beside 1 7 19 0 0 60 $((50 * M)) '"end_reason":"its host was restarted",'
} >accounting.jsonl.1
beside 1 2 0 7 60 160 $((350 * M)) >accounting.jsonl
gzip accounting.1 accounting.jsonl.1
files='accounting.1.gz accounting'
echo '# with the JSON files'
while read -r words; do
  # shellcheck disable=SC2086
  run qacct $files $words
done <<'END'
-j job1 -brief
-j 1 -brief -state Failed,timeout -state memory -t 3-10
-j 1.2 -brief -fmt json
-j 1 -brief -state deleted -fmt csv
-j 2 -brief -state lost
-j 2 -brief -h node1
-j 1 -eff
-j 1 -eff -state completed,failed -fmt json
-state failed -h
-state deleted -report name
-j 9 -brief
-j nosuch -eff
-j 1.99 -brief
-j 1.x -brief
-j 9 -state failed
-j 1 -brief -state oom
-j 1 -brief -eff
-j 1 -eff -fmt csv
-brief -report
END
only 'jobnumber|taskid|end_reason' qacct accounting.1.gz accounting -j -state deleted,lost
zcat accounting.1.gz | cat - accounting | run qacct -f - -j 2 -state failed -fmt csv
