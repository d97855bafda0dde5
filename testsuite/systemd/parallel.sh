# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# Tightly integrated jobs, and logins through a real sshd.

tight() { qconf -sp mpich >/dev/null 2>&1 || { qconf -Ap "$SGE_ROOT/mpi/mpich.template" && qconf -aattr queue pe_list mpich all.q; }; }

test_mpirun_has_a_slice() {
  tight
  # Hydra forks for its own host, and uses qrsh for any other: here, the same one under an alias.
  echo "node-1 twin" >"$SGE_ROOT/default/common/host_aliases"
  submit 'mpirun.mpich -launcher sge -localhost 127.0.0.1 -iface lo -hosts twin -np 2 testmpi 1000' -pe mpich 2 \
    -l h_vmem=400M -binding linear:2
  await grep -q 'rank 1 of 2' "$out" || has "$(<"$out")" rank
  local slice=ocs8012-jobs-$job.slice
  is "$(property Slice "ocs8012.$job.master.scope") $(property Slice "ocs8012.$job-1.node-1.scope")" "$slice $slice"
  has "$(<"/proc/$(pgrep -n testmpi)/cgroup")" "/ocs8012-jobs.slice/$slice/ocs8012.$job-1.node-1.scope"
  is "$(property MemoryMax "$slice")" 838860800
  [[ $cgroup != v2 ]] || is "$(property AllowedCPUs "$slice")" 0-3
  is "$(property MemoryMax "ocs8012.$job-1.node-1.scope")" infinity
  qdel "$job"
  ended
  fails pgrep testmpi
  no_job_units
}

test_tasks_share_the_memory_of_their_job() {
  tight
  submit 'task() { $SGE_BINARY_PATH/qrsh -inherit -nostdin node-1 "$@"; echo "status $?"; }
    task hog memory 60; task "hog memory 60 stay" & task "hog memory 60 stay" & sleep 1000' \
    -pe mpich 2 -l h_vmem=50M
  ended
  is "$(grep -m1 status "$out")" 'status 0'
  has "$(qacct -j "$job")" 'end_reason.*h_vmem=50M'
  no_job_units
}

# with_sshd PAM_LINE...: they go to the end of sshd's stack.
with_sshd() {
  [[ -e /tmp/sshd.pam ]] || cp /etc/pam.d/sshd /tmp/sshd.pam
  printf '%s\n' "$@" | cat /tmp/sshd.pam - >/etc/pam.d/sshd
  [[ -e /home/alice/.ssh ]] && return
  alice ssh-keygen -q -t ed25519 -N '' -f /home/alice/.ssh/id_ed25519
  alice cp /home/alice/.ssh/{id_ed25519.pub,authorized_keys}
  printf '%s\n' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel error' 'BatchMode yes' 'KexAlgorithms curve25519-sha256' >/etc/ssh/ssh_config
  systemctl start ssh
}

test_logins_need_a_job_and_end_with_it() {
  local module="required $SGE_ROOT/lib/lx-amd64/pam_sge_authorize.so execd_spool_dir=$SGE_ROOT/default/spool"
  with_sshd "account $module bypass_users=alice"
  alice ssh node-1 true
  with_sshd "account $module" "session $module adopt"
  fails alice ssh node-1 true
  start true -l h_vmem=200M
  alice ssh node-1 'echo "$JOB_ID" $(cat /proc/self/cgroup); hog cpu 2; echo burnt; setsid sleep 777 & sleep 778' >"$out.login" &
  await grep -q burnt "$out.login"
  has "$(<"$out.login")" "^$job .*/$scope"
  finish
  fails wait $!
  fails pgrep -f '^sleep 77'
  within "$(recorded cpu)" 2 100
  no_job_units
}

test_qrsh_through_ssh() {
  with_sshd "session required $SGE_ROOT/lib/lx-amd64/pam_sge-qrsh-setup.so"
  printf '%s\n' 'rsh_daemon /usr/sbin/sshd -i' 'rsh_command /usr/bin/ssh' >/tmp/node-1
  qconf -Mconf /tmp/node-1 || qconf -Aconf /tmp/node-1
  local status=0 said
  said=$(alice qrsh -v GIVEN=yes 'echo $JOB_ID $GIVEN $(cat /proc/self/cgroup); exit 7') || status=$?
  job=${said%% *}
  has "$status $said" "^7 $job yes .*/ocs8012.$job.scope"
  ended
  is "$(accounted exit_status)" 7
  execd_params none
  no_job_units
}

test_groups_can_bypass() {
  local module="required $SGE_ROOT/lib/lx-amd64/pam_sge_authorize.so execd_spool_dir=$SGE_ROOT/default/spool"
  groupadd -f admins && usermod -aG admins alice
  with_sshd "account $module bypass_users=@bob,@missing,admins"
  fails alice ssh node-1 true
  with_sshd "account $module bypass_users=@missing,@admins" "session $module bypass_users=@alice adopt"
  alice ssh node-1 true
}

test_sessions_stay_in_their_job() {
  local module="required $SGE_ROOT/lib/lx-amd64/pam_sge_authorize.so execd_spool_dir=$SGE_ROOT/default/spool"
  local show='until [ -e newer ]; do sleep 0.5; done; su alice -c "cat /proc/self/cgroup"; echo shown'
  with_sshd "session $module adopt"
  cp /etc/pam.d/su /tmp/su.pam
  printf '%s\n' {auth,account}' required pam_permit.so' "session $module adopt" >/etc/pam.d/su
  start "($show) &"
  local first=$job first_scope=$scope first_out=$out
  alice ssh node-1 "echo inside; $show" >"$out.login" &
  await grep -q inside "$out.login"
  start true
  touch newer
  await grep -q shown "$first_out"
  wait $!
  cp /tmp/su.pam /etc/pam.d/su
  has "$(<"$first_out")" "/$first_scope"
  has "$(<"$first_out.login")" "/$first_scope"
  has "$(alice ssh node-1 cat /proc/self/cgroup)" "/$scope"
  finish
  job=$first out=$first_out
  finish
  no_job_units
}

refused_by_pam() { qacct -j "$job" | grep "PAM service sge refuses"; }

test_jobs_go_through_pam() {
  execd_params USE_PAM=true
  echo 'alice - nofile 777' >/etc/security/limits.d/test.conf
  run 'ulimit -n; ulimit -l'
  is "$(xargs <"$out")" '777 unlimited'
  echo 'alice - memlock 2048' >>/etc/security/limits.d/test.conf
  run 'ulimit -l'
  is "$(<"$out")" 2048
  chage -E 1 alice
  submit true
  await refused_by_pam
  chage -E -1 alice
  qdel "$job"
  execd_params none
}
