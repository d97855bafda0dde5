# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # `run` sets `work`, and `expect` reads variables in quoted text
# Disabled queues, advance reservations and waiting jobs, in Grid Engine 8.1.9 and after the move.

awkward=$'a,b\n"c" <d> &amp; \'e\'\t\xc3\xa9\xff\x02 '

enqueue() { alice qsub -cwd -j y -o 'out.$JOB_ID.$TASK_ID' -S /bin/bash -q all.q "$@" >/dev/null; }

reserve() {
  quietly qconf -au alice arusers
  alice qrsub -N 'a<b&c' -d 1:0:0 -pe 'mp*' 2 -q all.q@node1 -masterq all.q@node1 -l licence=1 -A 'x>y' -m e -M a@b,c \
    -he y -u 'alice,!bob,@staff'
  bob qrsub -a "$(($(date +%Y) + 2))01010000" -d 2:0:0 -q all.q -l h=node2,scratch=2G
  alice qrsub -a "$(($(date +%Y) + 3))01010000" -d 60 -q all.q
  alice qrdel 3
}

# Jobs 6 to 8 have started.
submit_started() {
  enqueue -N long -b y -shell n sleep 1000
  enqueue -N half -r y -t 1-6 -tc 2 tell.sh
  enqueue -N broken tell.sh
  await '[[ $(states 6) == r && $(states 7) == "r r qw" && $(states 8) == Eqw ]]'
  quietly qconf -kt scheduler
  quietly qmod -rj 7.1
  await '[[ $(states 7) == *Rq* ]]'
  quietly qmod -sj 6
}

submit_waiting() {
  X=$awkward enqueue -N first -v X,EMPTY= -ac 'k=<v>,bare' tell.sh 'a b' '' "$awkward" # 9
  enqueue -N second -hold_jid 9 tell.sh                                                # 10
  enqueue -N third -hold_jid 'sec*' tell.sh                                            # 11
  enqueue -N second tell.sh                                                            # 12, which 11 does not wait for
  quietly qhold 12
  enqueue -N early tell.sh # 13
  enqueue -N late tell.sh  # 14
  quietly qalter -hold_jid 14 13
  enqueue -N tasks -t 2-12:2 tell.sh # 15
  quietly qdel 15.4 && quietly qhold -h u 15.6 && quietly qhold -h o 15.8 && quietly qhold -h s 15.10
  enqueue -N after_long -hold_jid long tell.sh          # 16
  enqueue -N pairs -t 1-6 -hold_jid_ad half tell.sh     # 17
  enqueue -N reserved -ar 1 -l h_rt=60,licence=1 tell.sh # 18
  alice qsub -h -N options -A 'a<c' -a "$(($(date +%Y) + 2))01010000" -ckpt own -c sx -e node1:/tmp/e,/tmp/f -o 'o<&' \
    -i /dev/null -j y -R y -l lic=1 -soft -l rack=r1 -q low.q -hard -q all.q,high.q@node1 -m bea -M a@b,c -notify \
    -P apollo -p -5 -js 3 -pe 'mp*' 2-4,8 -masterq all.q -r n -S /bin/sh,node1:/bin/bash -wd /tmp \
    -binding pe striding:2:2:0,1 -b y -shell n true >/dev/null # 19
  quietly qalter -ot 5 19
  alice qrsh -now n -l licence=100 true >/dev/null 2>&1 & # 20
  await_state 20 qw
  echo 'dave:x:2004:2000::/srv/home/alice:/bin/sh' >>/srv/lab/passwd
  as_user_with_group dave lab qsub -N unknown -b y true >/dev/null # 21
  enqueue -N after_unknown -hold_jid 21 tell.sh                     # 22
  as_user_with_group bob lab qsub -N grouped -o /srv/home/bob/out -S /bin/sh -q all.q <<<'echo piped' >/dev/null # 23
  add_complex 'docker dock BOOL == YES NO 0 0'
  enqueue -N boxed -l docker tell.sh # 24
  enqueue -N lost tell.sh            # 25
}

as_user_with_group() { HOME=/srv/home/$1 setpriv --reuid "$1" --regid "$2" --clear-groups "${@:3}"; }

# The text of Grid Engine's qstat -j has NONE for an empty value, only one path of -e, and an order of its own for
# -ckpt. Its qrstat has qmaster's group, and the pattern in the place of the PE.
list_backlog() {
  local job
  for job in 9 10 11 12 13 14 15 18 19 23; do
    qstat -j $job 2>/dev/null | grep -av '^scheduling info' | sed -E 's/(TERM=|EMPTY=|a b,)NONE/\1/g; s|(/tmp/e),.*|\1|' | sort
  done
  qrstat -ar 1,2 | grep -v '^group\|^state\|^message\|^granted_par'
  qselect -qs d | sort
}

leave_a_backlog() {
  file tell.sh <<'END'
[[ -e /srv/lab/moved ]] || { [[ $JOB_NAME == broken ]] && exit 100 || sleep 1000; }
printf '%s|' "$X" "${EMPTY-unset}" "$SGE_O_WORKDIR" "$SGE_O_HOST" "$RESTARTED" "$@"
echo "$JOB_ID.$SGE_TASK_ID" >>order
END
  expect 'it grants reservations' '[[ $(reserve | tee /dev/stderr | grep -c granted) == 3 ]]'
  submit_started
  submit_waiting
  set_queue initial_state enabled
  quietly qmod -d all.q@node2 high.q && quietly qmod -s high.q
  list_backlog >"$work/listed" 2>&1
  expect 'its backlog is saved' 'TZ=Asia/Tokyo "$work/save_sge_config.sh" "$work/backlog"'
  expect 'for nobody else to read' '[[ -z $(find "$work/backlog" -perm /077) ]]'
  expect 'with the scripts as they were' 'cmp tell.sh "$work/backlog/jobs/scripts/9"'
  expect 'and it goes on taking jobs' 'enqueue tell.sh'
  rm "$work/backlog/jobs/scripts/25"
}

# tasks OPTION...: the jobs and tasks that qstat lists.
tasks() { qstat -u '*' -g d "$@" | awk 'NR > 2 { print $1 (NF > 8 ? "." $NF : "") }' | sort -V | xargs; }
ran_before() { [[ $(grep -xE "($1|$2).undefined" order | xargs) == "$1.undefined $2.undefined" ]]; }

expect_report() {
  local line
  for line in 'left behind: job 6: it is suspended' 'left behind: job 7.2: it is running' \
    'left behind: job 20: it is interactive' 'left behind: job 21: its owner "dave" is unknown' \
    'left behind: job 24: it needs Docker' 'left behind: job 25: its script could not be read' \
    'left behind: the state of queue instance high.q@node1: it is suspended' 'stays held: job 16: it waits for job 6,' \
    'stays held: job 17: it waits for job 7,' 'stays held: job 22: it waits for job 21,' 'import waiting jobs (15)' \
    'import advance reservation 2' 'disable queue instance "high.q@node1"' 'Son of Grid Engine (SGE 8.1.9)'; do
    grep -qF "$line" said || { cat said && echo "lacks: $line" && return 1; }
  done
  [[ $(grep -cE '^(left behind|stays held)' said) == 10 ]] || { cat said && false; }
}

take_the_backlog() {
  local folder=$work/backlog
  # shellcheck source=/dev/null
  source "$here/../lab/case.sh"
  touch /srv/lab/moved
  quietly qconf -ke node1,node2 # as at a site, the hosts come after the load
  await '! pgrep -x sge_execd'
  expect 'backlog: the dry run tells all' 'load -n -delete "$folder" >said; expect_report'
  expect 'backlog: and changes nothing' '[[ -z $(tasks)$(qrstat -u "*")$(qselect -qs d 2>/dev/null) ]]'
  expect 'backlog: it loads, and tells the same' 'load -delete "$folder" >said && expect_report'
  "$SGE_ROOT/default/common/sgemaster" restart >/dev/null
  { on_host node1 sge_execd && on_host node2 sge_execd; } >/dev/null 2>&1
  expect 'backlog: after a restart, jobs, reservations and queues are listed as they were' \
    'list_backlog 2>&1 | diff -auZ "$work/listed" -'
  expect 'backlog: all is held' '[[ $(tasks -s hs) == "$(tasks)" ]]'
  expect 'backlog: the owner cannot release it' '! alice qrls -h s 9 && ! alice "$SGE_ROOT/util/upgrade_modules/load_sge_config.sh" -release'
  expect 'backlog: the administrator can' 'load -release'
  await '[[ $(tasks) == "8 12 15.6 15.8 15.10 16 17.2 19 22" ]]'
  expect 'backlog: the holds of tasks are in force' \
    '[[ $(tasks -s hu) == "12 15.6 19" && $(tasks -s ho) == 15.8 && $(tasks -s hs) == "15.10 16 17.2 22" ]]'
  expect 'backlog: jobs ran in the order of their dependencies' 'ran_before 9 10 && ran_before 10 11 && ran_before 14 13'
  expect 'backlog: each task that waited ran once' \
    '[[ $(grep -v undefined order | sort -V | xargs) == "7.1 7.3 7.4 7.5 7.6 15.2 15.12 17.1 17.3 17.4 17.5 17.6" ]]'
  expect 'backlog: with its variables and arguments' \
    'printf "%s|" "$awkward" "" /srv/home/alice master 0 "a b" "" "$awkward" | cmp - out.9.undefined'
  expect 'backlog: a rescheduled task knows it' 'grep "|1|$" out.7.1'
  expect 'backlog: a job keeps its group' 'qacct -j 23 | grep "^group  *lab *$" && grep -x piped /srv/home/bob/out'
  expect 'backlog: one ran in the reservation that had begun' 'qacct -j 18 | grep "^arid  *1 *$"'
  expect 'backlog: none ran in a disabled queue' '! awk -F: "\$6 > 8" "$SGE_ROOT/default/common/accounting" | grep :node2:'
  expect 'backlog: the job in error says why, and runs when it is cleared' \
    'qstat -j 8 | grep "^error reason.*= 100" && qmod -cj 8 && await_gone 8 && grep -x 8.undefined order'
  qrdel 2 >/dev/null
  expect 'backlog: a second load brings back nothing that has ended' \
    'load "$folder" && [[ $(tasks) == "12 15.6 15.8 15.10 16 17.2 19 22" ]] && ! qrstat -ar 2'
  expect 'backlog: no number is given out again' \
    '[[ $(alice qsub -terse -h -b y true) == 1100000 ]] && alice qrsub -d 60 -q all.q | grep "reservation 2000 "'
}
