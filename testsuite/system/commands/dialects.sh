# The dialects on a live cluster: who chooses one, and that each line has the cluster's own figures.
ocs() { SGE_DIALECT=ocs "$@"; }
uge() { SGE_DIALECT=uge "$@"; }
has() { grep -Ex -- "$1"; }
common=$SGE_ROOT/default/common
usec='[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:]{8}\.[0-9]{6}'
msec='[0-9]{2}/[0-9]{2}/[0-9]{4} [0-9:]{8}\.[0-9]{3}'

echo '-- the version line'
for command in qsub qconf qacct qdel sge_qmaster; do
  for dialect in sge ocs uge; do
    SGE_ROOT='' SGE_DIALECT=$dialect $command -help | awk '/independent implementation/ { printf "%s %s, ", $1, $2 }'
  done
  echo "$command"
done
check "Univa's ends in its release" 'uge qconf -help | head -n 1 | grep " 8\.6\.6$"'
SGE_DIALECT=pbs run qstat -help
SGE_DIALECT=pbs run qhost
SGE_ROOT='' SGE_DIALECT=pbs run qacct -f /dev/null

echo '-- jobs'
add_complex 'scratch sc MEMORY <= YES YES 2G 0' 'lic lic INT <= YES YES 0 0'
quietly qconf -mattr exechost complex_values lic=4 node1
write_wait_script
file busy.sh <<'END'
#!/bin/sh
dd if=/dev/zero of=/dev/null bs=1 count=5000
END
submit alice -q all.q@node1 -l h_rt=1:0:0,lic=1 -v TOKEN=secret -t 1-5 -tc 2 wait.sh
submit alice -h -q all.q@node1 -l h_rt=1:0:0,lic=1 wait.sh
submit alice -o /dev/null -j y busy.sh $'two\nlines: "quoted"'
submit alice -l h_rt=1 -o /dev/null -j y -b y sleep 60
await_state 1 'r r qw'
quietly qmod -sj 1.2
await_state 1 'r s qw'
MASK='/^(hard_res|env_list|depart|sync|task_con|pending|job_state|exec_[hq])/!d' ocs run qstat -j 1
MASK='/^(hard res|job_state|exec_host|granted)/!d' uge run qstat -j 1
check 'the run time so far' "ocs qstat -j 1 | has 'usage +1:   wallclock=00:00:[0-9.]{9},.*' | grep -v wallclock=00:00:00.000000"
check 'equal requests are one category' '[[ $(ocs qstat -j 1,2 | grep ^category_id | uniq -c) == *" 2 category_id"* ]]'
check 'others see no variables' '! ocs bob qstat -j 1 | grep -e secret -e ^env_list'
check '-nenv' '! ocs qstat -j 1 -nenv | grep ^env_list && ! qstat -j 1 -xml -nenv | grep secret'
check '-njd' '! uge qstat -j 1 -njd | grep -E "^(usage|job_state)" && uge qstat -j 1 -njd | grep ^job_name'
for options in '' -f '-g t' '-g d' -r -ext -urg; do
  check "qstat${options:+ $options}" "ocs qstat -u alice $options | has ' {9}1 0\.[0-9]{5} .*' && uge qstat -u alice $options | has ' {9}1 0\.[0-9]{5} .*'"
done
for dialect in ocs uge; do
  check "$dialect: XML is well formed" "$dialect qstat -u alice -r -xml | xmllint - && $dialect qstat -j 1 -xml | xmllint - && $dialect qhost -F -j -xml | xmllint -"
  check "$dialect: JSON is the same" "cmp <(qstat -j 2 -fmt json) <($dialect qstat -j 2 -fmt json)"
done
check 'times in XML' "ocs qstat -j 1 -xml | has ' *<JB_submission_time>${usec/ /T}<.*'"
check 'or as seconds' "SGE_QSTAT_SGE_COMPATIBILITY=1 ocs qstat -j 1 -xml | has ' *<JB_submission_time>[0-9]+<.*'"
check 'sessions are taken' 'qstat -si 7 && qhost -si 7 && qacct -si 7 -f /dev/null && qhold -si 7 2 && qmod -si 7 -usj 1.2'

echo '-- hosts'
MASK='/^HOSTNAME/!d' uge run qhost
MASK='/lic=/!d' ocs run qhost -F -h node1
check 'the topology in use follows the topology' "ocs qhost -F m_topology -h node1 | has '.* hl:m_topology=S[A-Z]+ \(S[A-Z]+\)'"
check 'and has no line' '! ocs qhost -F | grep m_topology_inuse'
check 'jobs on a host' "ocs qhost -j | has ' {12}1 .* [0-9]{4}-[0-9]{2}-[0-9]{2} .*'"

echo '-- records'
quietly qdel 1.3-5
quietly qalter -wd /tmp 1
quietly qdel 1.1
touch release
await_accounted 3
await_accounted 4
await_accounted 1 2
ocs qacct -j 3 | awk 'NR > 1 { print $1 }' | xargs
uge qacct -j 3 | awk 'NR > 1 { print $1 }' | xargs
MASK='/^(submit_cmd|jc_name|failed)/!d' uge run qacct -j 3
MASK='/^(failed|exit_status|end_reason)/!d' uge run qacct -j 4
MASK='/^(failed|exit_status)/!d' ocs run qacct -j 4
check 'the directory in which it ran' "uge qacct -j 1 -t 2 | has 'cwd +$PWD' && uge qacct -j 3 | has 'cwd +$PWD'"
check 'the submit host' "uge qacct -j 3 | has 'submit_host +$(hostname -s)'"
check 'who deleted it' "ocs qacct -j 1 -t 1 | has 'deleted_by +root@.+'"
check 'times' "ocs qacct -j 3 | has 'end_time {27}$usec' && uge qacct -j 3 | has 'end_time {5}$msec'"
check 'reads and writes are counted' '(($(ocs qacct -j 3 | awk "/^ioops/ { print \$2 }") >= 10000))'
check 'the JSON file alone says the same' "cmp <(uge qacct -j 3) <(uge qacct -j 3 -f $common/accounting.jsonl)"
check 'usage under both names' "tail -n 1 $common/accounting.jsonl | grep -E '\"eusage\":(\{[^}]*\}),\"usage\":\1'"
check 'no secret is recorded' "! grep secret $common/accounting $common/accounting.jsonl"
check 'the totals are the same' 'cmp <(qacct -o) <(ocs qacct -o)'
check 'finished jobs' "uge qstat -u alice -s z | has ' {9}3 .* z .*'"

echo "-- a line of Univa's, without a cluster"
printf '%s\n' '# Version: 8.6.6' \
  "all.q:n1:g:u:job.sh:7:sge:0:1551289300001:1551289320884:1551289635156:44:137:314.272:1.5:0.25:904316:0:0:0:0:1:2:0:3:4:0:0:0:5:6:NONE:lab:NONE:2:0:1.750:0.5:0.25:-l mfree=1G:0.125:NONE:1778116461:0:0:long.default:NONE:926019584:0:login:/a$(printf '\377')b:qsub job.sh:314.301:4711:NONE" >univa
SGE_ROOT='' TZ=UTC MASK='/^ru_[^wm]|^ru_m[ias][njg]/d' uge run qacct -j 7 -f univa
check 'the time has its milliseconds' 'TZ=UTC uge qacct -j 7 -f univa | has "start_time   02/27/2019 17:42:00.884"'
MASK='s/,[^,]*,[^,]*,[^,]*,[^,]*$//' run qacct -f univa -report -fmt csv

echo "-- the cell's own"
echo 'dialect ocs' >>"$common/bootstrap"
check 'bootstrap chooses' 'qsub -help | grep "^OCS " && qstat -j 2 | grep ^hard_resource_list:'
check 'SGE_DIALECT overrules it' 'SGE_DIALECT=sge qstat -j 2 | grep "^hard resource_list:"'
check 'a saved configuration is known as ours' '"$SGE_ROOT/util/upgrade_modules/save_sge_config.sh" saved && grep "independent implementation" saved/version'
