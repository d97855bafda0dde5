# The files for hooks are copies: the owner can neither forge a line of `config`, nor steer root through the others.
# nodes: 1
install -m 755 /dev/stdin /srv/lab/after <<'END'
#!/bin/sh
{ grep -c ^job_owner= "$SGE_JOB_SPOOL_DIR/config"; echo "${STEERED:-no}"; } >/srv/lab/seen
END
set_queue epilog root@/srv/lab/after
file job.sh <<'END'
cd "$SGE_JOB_SPOOL_DIR"
for name in *; do [ ! -w "$name" ] || printf '%s ' "$name"; done
echo STEERED=yes >>environment
echo 100 >exit_status
echo forged >error
END
run alice qsub -sync y -cwd -j y -o log job.sh $'a\njob_owner=root'
run cat log /srv/lab/seen
accounted 1 'failed|exit_status|end_reason'

quietly qconf -ke node1 && quietly qconf -km
await '! pgrep -x "sge_execd|sge_qmaster"'
sed -i 's/^admin_user.*/admin_user carol/' "$SGE_ROOT/default/common/bootstrap" && chown -R carol: "$SGE_ROOT/default"
on_host node1 sh -c 'rm -r /run/sge/*/runs'
start_qmaster && on_host node1 sge_execd
printf '#!/bin/sh\nsed -i s/^A=1/A=2/ "$SGE_JOB_SPOOL_DIR/environment"\n' | install -m 755 /dev/stdin /srv/lab/edit
printf '#!/bin/sh\nexec sge_shepherd\n' | install -m 755 /dev/stdin /srv/lab/wrapper
set_queue prolog carol@/srv/lab/edit && set_conf shepherd_cmd /srv/lab/wrapper execd_params KEEP_ACTIVE=true
check "the admin user's hook can edit the variables" 'alice qsub -sync y -cwd -j y -o edited -v A=1 -b y printenv A && grep -x 2 edited'
check 'which stay closed to others' 'bob cat "$SGE_ROOT/default/spool/node1/active_jobs/2.1/environment" 2>&1 | grep denied'
