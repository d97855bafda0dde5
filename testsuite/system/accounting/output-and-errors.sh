# What qacct prints for programs, spreadsheets and browsers, and what it says of bad input.
record() { echo "all.q:node1:lab:$2:$3:$1:$4:0:1706738000:1706742000:1706749200:0:0:7200:1:1:8192:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:defaultdepartment:smp:4:0:14400:0:0:$5:0:NONE:2147483648:0:0"; }
{
  record 1 alice '=1+1' '<script>"&' '-l gpu=1,h_vmem=1G'
  record 2 bob plain '@sum(a1)' '-l h_vmem=2G -binding linear:1 -soft -l gpu=8'
} >records
run qacct -f records -report month,owner
run qacct -f records -report name,account -gpu gpu/slot -fmt csv
run qacct -f records -report -o alice -P -fmt json
run qacct -f records -o -slots -fmt json
run qacct -f records -A -fmt csv
MASK='/"ru_[^m]/d' run qacct -f records -j 2 -fmt json
only ru_maxrss qacct -f records -j 1
qacct -f records -report account -fmt html >page
check 'a name is no markup' '! grep -q "<script" page && grep -q "&#60;script&#62;" page'
check 'the page loads nothing' '! grep -E "src=|href=|url\(" page'

echo '{"job_number":1,"task_number":0,"start_time":1706742000000000,"end_time":1706749200000000,"owner":"alice","slots":4,"submission_time":1706738000000000,"category":"-l gpu=1,h_vmem=1G","deleted_by":"bob@master","end_reason":"caf\u00e9 \ud83d\ude00\n\"x\"","resource_map":[{"resource":"gpu","host":"node1","id":"0"},{"resource":"gpu","host":"node1","id":"1"},{"resource":"port","host":"node1","id":"9"}]}' >records.jsonl
MASK='1,/"failure"/d' run qacct -f records -j 1 -fmt json
run qacct -f records -report owner -fmt csv

{ record 3 alice whole sge NONE && record 4 alice half sge NONE | head -c 70; } >'cut'
only 'jobnumber|qacct:' qacct -f cut -j
run qacct -f cut -j 4
gzip <records | head -c 100 >cut.gz
iconv -t UTF-16 <records >wide
for words in '-f nosuch' '-f .' '-f cut.gz' '-f wide' '-t 1' '-slots many' '-d soon' '-b 1' '-report colour' '-report -E' \
  '-fmt xml' '-gpu gpu' '-l nosuch=1' '-index -f cut.gz'; do
  # shellcheck disable=SC2086
  run qacct $words
done
only jobnumber qacct -f records -j 2.1-9:1
run qacct -f records -j 2 -t x
