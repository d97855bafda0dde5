# A cluster of the first release is upgraded as the manual says. Its jobs, configuration and backups stay whole.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../lab/faults.sh"
write_counted_script
add_project ocean
add_complex 'gpu gpu RSMAP <= YES YES NONE 0'
quietly qconf -rattr exechost complex_values 'gpu=1(gpu0)' node1
printf '#!/bin/sh\necho "$JOB_ID ${MINE-none}" >>/srv/lab/epilogs\n' >/srv/lab/epilog && chmod 755 /srv/lab/epilog
set_conf epilog root@/srv/lab/epilog execd_params STRICT_HOOK_ENV=true
{
  quick_job -sync y
  alice qsub -l gpu=1 counted.sh
  alice qsub -pe mpi 4 counted.sh
  alice qsub -t 1-4 -tc 2 counted.sh
  await '(($(wc -l <starts) == 4))'
  alice qsub -l gpu=1 counted.sh
  alice qsub -hold_jid 2 -P ocean -v MINE=kept -cwd -o said -S /bin/sh <<<'echo "$MINE"'
} >/dev/null
as_user alice qsub -sync y -hold_jid 2 -o /dev/null -j y -b y exit 3 &>/dev/null &
await_state 7 hqw
state() { jobs_now && qconf -sconf && qconf -ssconf && qconf -sq all.q && qconf -sc && qconf -sprj ocean && qstat -j 6; }
state >before
quietly installer master -bup BACKUP_DIR=/srv/backup

cp "$(command -v qstat)" /srv/lab/old-qstat
tar -C "$NEW_ROOT" -c . | tar -C "$SGE_ROOT" -x --no-overwrite-dir
upgrade() { for host; do on_host "$host" "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh" || return; done; }
check 'the master is upgraded' 'upgrade master >told 2>&1'
releases='release 0\.1\.0 .* release [0-9.]*, and must be restarted'
await "grep 'execd on node1 .*$releases' '$SGE_ROOT/default/spool/qmaster/messages'"
check 'a command of the first release is told why it fails' '/srv/lab/old-qstat 2>&1 | grep "$releases"'
check 'a relay of it is served' 'on_host node1 qstat -j 6'
check 'a job waits for a host that is upgraded' 'quick_job -v MINE=1 && [[ $(states 8) == qw ]]'
check 'the hosts are upgraded' 'upgrade node1 node2'
check 'it tells of the hook' 'grep root@/srv/lab/epilog told && grep HOOK_ENV told'
await all_hosts_report
await_accounted 8
check 'jobs and configuration are as they were' 'state | cmp - before'
check 'the spool is sound' 'spooltool check && test -s "$SGE_ROOT/default/spooldb/progress"'
touch release
wait $!
echo "qsub -sync ends with $?"
drained
check 'each job ran once' '[[ $(cut -d" " -f1 starts | sort | xargs) == "2 3 4 4 4 4 5" && $(<said) == kept ]]'
check 'and has one record, without a failure' \
  '[[ $(awk -F: "!/^#/ && \$12 == 0 { print \$6 }" "$common/accounting" | sort | xargs) == "1 2 3 4 4 4 4 5 6 7 8" ]]'
check 'the hook ran for each' '(($(grep -c " none$" /srv/lab/epilogs) == 11))'
quietly "$common/sgemaster" stop
check 'the old backup is restored' 'installer master -rst BACKUP_DIR=/srv/backup && "$common/sgemaster" start'
check 'and runs nothing again' '[[ -z $(queued_jobs) && $(alice qsub -terse -h -b y true) == 9 ]]'
