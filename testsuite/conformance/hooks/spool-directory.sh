# What hooks and jobs find in $SGE_JOB_SPOOL_DIR, and what a prolog's edits of `environment` do.
set_queue hostlist node1
file look.sh <<'END'
#!/bin/sh
cd "$SGE_JOB_SPOOL_DIR" || exit
for name in config environment error exit_status pe_hostfile pid trace; do [ -r $name ] || echo "no $name"; done
case $1 in
  job) [ "$(cat job_pid)" = $$ ] && [ "$(cat pid)" = $PPID ] && id -G | grep -qw "$(cat addgrpid)" && echo 'ids are right' ;;
  epilog) sed 's/=.*//' usage | xargs; grep -E '^(exit_status|signal)=' usage; cat exit_status; exit 0 ;;
  prolog)
    grep -E '^(A|B|JOB_ID|SGE_TASK_ID|NSLOTS|TMPDIR|SGE_O_WORKDIR)=' environment | sort
    echo 'of a hook' >>trace
    grep -vE '^(add_grp_id|submission_time|script_timeout|inherit_env|min_.id|admin_user)=' config | sort
    cat pe_hostfile
    exit 0
    ;;
esac
printf '%s\n' "A=${A-unset}" "B=$B" "C=$C"
exit "$2"
END
file edit.sh <<'END'
#!/bin/sh
sed -i -e '/^A=/d' -e 's/^B=x/B=edited/' "$SGE_JOB_SPOOL_DIR/environment"
echo C=added >>"$SGE_JOB_SPOOL_DIR/environment"
END
# look QSUB_ARGUMENT...
look() {
  local job
  job=$(alice qsub -terse -cwd -j y -o log -S /bin/sh -v A=1,$'B=x\ny\\z' "$@")
  await_accounted "${job%%.*}"
  cat log && rm log
}
echo '== no hooks'
look look.sh job 0
echo '== prolog and epilog'
set_queue prolog "$PWD/look.sh prolog" && set_queue epilog "$PWD/look.sh epilog"
look -t 2-2 -notify -m ae -M a@b -A costs -l h_vmem=1G,s_cpu=100 look.sh job 3
echo '== edited by root'
set_queue prolog "root@$PWD/edit.sh"
look look.sh job 100
