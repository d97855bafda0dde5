# The keys of Univa and Open Cluster Scheduler that govern jobs do so, also after a restart of qmaster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
mkdir -m 777 letters
file mailer <<'END'
#!/bin/sh
cat >"/srv/home/alice/letters/$2"
END
file again.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null
echo >>"runs.$JOB_ID"
[ "$JOB_ID.$RESTARTED" = 1.1 ] && until [ -e restarted ]; do sleep 0.2; done
exit 99
END
file hook.sh <<'END'
#!/bin/sh
exec sleep 600
END
write_wait_script
for action in NONE HOLD DELETE ERROR; do add_queue $action.q rerun_limit 1 rerun_limit_action $action; done
add_queue hook.q hostlist node2 prolog "root@$PWD/hook.sh"
add_queue after.q epilog "$PWD/hook.sh"
set_conf mailer "$PWD/mailer" mail_tag $'[a\tb]' execd_params SCRIPT_TIMEOUT=1 qmaster_params ALLOW_ANY_SUBMITHOSTS=true
quietly qconf -astnode /default=1
set_sched usage_weight_list wallclock=1,cpu=0
quietly qconf -ds node2 -dh node2

echo '-- rerun_limit'
alice qsub -q NONE.q again.sh >/dev/null
await '(($(wc -l <runs.1) == 2))'
crash_and_restart_qmaster
touch restarted
alice qsub -q HOLD.q again.sh >/dev/null
alice qsub -q DELETE.q -m a again.sh >/dev/null
alice qsub -q ERROR.q again.sh >/dev/null
await '[[ $(states 1)$(states 2)$(states 3)$(states 4) == h*E* && -z $(states 1)$(states 3) ]]'
run wc -l runs.1 runs.2 runs.3 runs.4
MASK='s/\[[0-9:]+\]/[UID:JOB]/; /^error reason/!d' run qstat -j 2,4
await_accounted 1 2
accounted 1 'failed|exit_status'
await '[[ -s "letters/[a b] Job 3 (again.sh) Killed" ]]'
cat letters/*Killed
alice qrls 2 >/dev/null

echo '-- SCRIPT_TIMEOUT'
quick_job -q hook.q >/dev/null
quick_job -q after.q >/dev/null
accounted 6 failed
await '[[ $(qselect -qs E) == hook.q@node2 ]]'
check 'the log names the cause' 'grep "prolog was killed after the SCRIPT_TIMEOUT of 1 s" "$SGE_ROOT"/default/spool/qmaster/messages'
await '(($(wc -l <runs.2) == 4)) && [[ $(states 2) == h* ]]'
quietly qdel 2 4 5

echo '-- ALLOW_ANY_SUBMITHOSTS and lost_job_timeout'
check 'a host that is not listed submits' 'on_host node2 as_user alice qsub -r y -q all.q -soft -l h=node1 wait.sh'
check 'and still may not configure' '! on_host node2 qconf -as node2'
alice qsub -r n -q all.q@node1 wait.sh >/dev/null
await '[[ $(places | xargs) == "7 wait.sh all.q@node1 8 wait.sh all.q@node1" && $(states 7)$(states 8) == rr ]]'
set_conf qmaster_params none lost_job_timeout 0:0:1 enable_lost_job_reschedule true
check 'without the parameter it is refused' '! on_host node2 as_user alice qsub wait.sh'
kill_on node1 execd
crash_and_restart_qmaster
await_state 7 Rr
accounted 8 failed
run places

echo '-- wallclock'
share_mon() { "$SGE_ROOT"/utilbin/lx-amd64/sge_share_mon -c 1 -x "$@"; }
# wallclock_of USER [OPTION...]: in whole seconds, if it is all of the usage.
wallclock_of() { share_mon -f user_name,usage,wallclock "${@:2}" | awk -v user="$1" '$1 == user && $2 == $3 { print int($3) }'; }
check 'it has outlasted the restarts, and the accounting has it too' '(($(wallclock_of alice) >= 1 && $(wallclock_of alice -acct) >= 1))'
bob qsub -q all.q -pe smp 2 -o /dev/null -j y -b y sleep 600 >/dev/null
await '(($(wallclock_of bob) >= 2))'
share_mon -n -u | sed -n 's/=bob/=carol/gp' >usage
check 'it is exported and imported' 'qconf -Ausage usage && (($(wallclock_of carol) >= 2))'
