# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# Memory, cores and devices.

test_limits_become_properties() {
  printf '%s\n' 'pe_name loose' 'slots 2' 'control_slaves FALSE' >/tmp/loose # a tight job's limits are on its slice
  qconf -Ap /tmp/loose
  qconf -aattr queue pe_list loose all.q
  start 'hog space 900' -pe loose 2 -l h_rss=60M,h_vmem=80M,s_vmem=50M
  is "$(property MemoryMax) $(property MemoryHigh) $(property MemorySwapMax)" "$((120 << 20)) $((100 << 20)) 0"
  has "$(<"$out")" 'done'
  finish
  execd_params VMEM_RLIMIT=true
  run 'hog space 900' -l h_vmem=80M
  is "$(<"$out")" refused
  execd_params none
}

test_memory_hog_dies_in_spite_of_swap() {
  head -c 200M /dev/zero >/swap && chmod 600 /swap && mkswap /swap && swapon /swap
  run 'python3 -c "import time; b = bytearray(150 << 20); time.sleep(999)"; sleep 999' -l h_rss=50M
  swapoff /swap
  has "$(accounted end_reason)" 'h_rss=50M'
  run 'hog memory 300; exit 0' -l h_vmem=40M
  has "$(accounted end_reason)" 'h_vmem=40M'
  has "$(accounted exit_status)" '^137'
  no_job_units
}

test_soft_limit_signals_and_does_not_stall() {
  run 'exec python3 -c "import signal, time
signal.signal(signal.SIGXCPU, lambda *_: exit(print(\"warned\")))
b = bytearray(100 << 20); time.sleep(999)"' -l s_rss=40M
  is "$(<"$out")" warned
  run 'head -c 150M /dev/zero >$JOB_ID.big; sleep 2; rm $JOB_ID.big; echo files do not count' -l s_rss=40M
  is "$(<"$out")" 'files do not count'
}

has_property() { [[ $(property "$1" "${3:-$scope}") == "$2" ]]; }
shells_have_space() {
  local pid
  for pid in $(pgrep -u alice -x dash); do grep -q "address space *$1 " "/proc/$pid/limits" || return; done
}

test_limits_change_while_the_job_runs() {
  execd_params VMEM_RLIMIT=true
  start 'until [ -e $JOB_ID.grow ]; do sleep 0.5; done && { hog memory 120; ulimit -Ht; hog memory 120 stay; } &' \
    -l h_vmem=60M,s_rss=50M,h_data=60M,h_cpu=100
  qalter -when now -mods l_hard h_vmem 300M -mods l_hard s_rss 250M -clears l_hard h_data -mods l_hard h_cpu 200 "$job"
  await has_property MemoryHigh $((250 << 20))
  is "$(property MemoryMax) $(property MemorySwapMax)" "$((300 << 20)) 0"
  await shells_have_space $((300 << 20))
  systemctl restart ocs8012-execd
  systemctl daemon-reload
  touch "$out.grow"
  await grep -qx 200 "$out"
  is "$(xargs <"$out")" 'ready done 200'
  await eval '(($(property MemoryCurrent) > 120 << 20))'
  await qalter -when now -adds l_hard h_rss 40M "$job"
  ended
  has "$(accounted end_reason)" 'h_rss=40M'
  execd_params none

  start true -l h_rss=60M
  qalter -when now -clears l_hard h_rss "$job"
  await has_property MemoryMax infinity
  is "$(property MemorySwapMax)" infinity
  finish
  no_job_units
}

test_limits_of_a_slice_change() {
  tight
  start '$SGE_BINARY_PATH/qrsh -inherit -nostdin node-1 "echo task; until [ -e $PWD/$JOB_ID.grow ]; do sleep 0.5; done
    hog memory 150" &' -pe mpich 2 -l m_mem_free=40M
  await grep -q task "$out"
  qalter -when now -mods l_hard m_mem_free 100M "$job"
  await has_property MemoryMax $((200 << 20)) "ocs8012-jobs-$job.slice"
  is "$(property MemoryMax "ocs8012.$job-1.node-1.scope")" infinity
  touch "$out.grow"
  await grep -q 'done' "$out"
  finish
  is "$(accounted failed | sort -u)" 0
  no_job_units
  fails compgen -G "/run/systemd/*/ocs8012-jobs-$job.slice*"
}

test_binding() {
  local show='grep Cpus_allowed_list /proc/self/status' first
  start "echo \$SGE_BINDING; $show; taskset -c 0-7 $show" -binding linear:1:1,0
  first=$job
  is "$(head -2 "$out" | xargs)" '4 5 Cpus_allowed_list: 4-5'
  if [[ $cgroup == v2 ]]; then
    is "$(property AllowedCPUs)" 4-5
    is "$(sed -n 3p "$out" | xargs)" 'Cpus_allowed_list: 4-5'
  else
    has "$(execd_log)" 'AllowedCPUs has no effect'
  fi
  await eval 'qhost -F m_topology_inuse | grep SCTTCTTScttCTT'
  run "$show" -binding linear:3
  has "$(<"$out")" '0-3,6-7$'
  job=$first out=/home/alice/$first
  finish
}

test_booked_units_and_real_memory() {
  local show='grep Cpus_allowed_list /proc/self/status' first second
  start "$show" -bunit S -bamount 1 -l m_mem_free=60M
  first=$job
  has "$(head -1 "$out")" '0-3$'
  is "$(property MemoryMax)" $((60 << 20))
  [[ $cgroup != v2 ]] || is "$(property AllowedCPUs)" 0-3
  systemctl restart ocs8012-execd
  start "$show" -bamount 1
  second=$job
  has "$(head -1 "$out")" '4-5$'
  submit "$show; hog memory 300" -bunit S -bamount 1 -l m_mem_free=40M
  await eval "qstat -why $job | grep 'binding: asks'"
  touch "/home/alice/$first.go"
  ended
  has "$(head -1 "$out")" '0-3$'
  has "$(accounted end_reason)" 'm_mem_free=40M'
  job=$second out=/home/alice/$second
  finish
}

test_devices() {
  local try='for d in a b secret; do (: </dev/card$d) 2>&- && echo r$d; (true >/dev/card$d) 2>&- && echo w$d; done; : </dev/zero'
  mknod -m 666 /dev/carda c 10 237 && mknod -m 666 /dev/cardb c 10 235 && mknod -m 600 /dev/cardsecret c 1 5
  modprobe -a loop autofs4
  run "$try"
  is "$(xargs <"$out")" 'ra wa rb wb'
  start "$try" -v 'SGE_DEBUG_DEVICES_ALLOW=/dev/carda=r;/dev/cardsecret=rw'
  is "$(xargs <"$out")" 'ra ready'
  is "$(property DevicePolicy)" closed
  has "$(property DeviceAllow)" '/dev/carda r$'
  finish
  has "$(alice qsub -b y -v SGE_DEBUG_DEVICES_ALLOW=/etc/shadow=r true 2>&1 || :)" '/etc/shadow.*in /dev'
}

test_host_says_what_it_cannot_enforce() {
  local lacks=NONE
  can_freeze || lacks=freezing
  [[ $cgroup == v2 ]] || lacks=binding:freezing
  load_values() { qconf -se node-1 | tr -d ' \\\n' | tr , '\n'; }
  has "$(load_values)" "^systemd_version=$systemd_version$"
  has "$(load_values)" "^cgroup_version=$([[ $cgroup == v2 ]] && echo 2 || echo 1)$"
  has "$(load_values)" "^not_enforced=$lacks"
  if can_freeze; then fails eval 'execd_log | grep SIGSTOP'; else has "$(execd_log)" 'suspended with SIGSTOP'; fi
}

test_jobs_can_lock_memory() {
  sed -i /LimitMEMLOCK/d /etc/systemd/system/ocs8012-execd.service # as the first release wrote it
  systemctl daemon-reload
  systemctl restart ocs8012-execd
  run 'ulimit -l; ulimit -Hl'
  is "$(xargs <"$out")" 'unlimited unlimited'
  execd_params H_MEMORYLOCKED=1M
  run 'ulimit -l; ulimit -Hl'
  is "$(xargs <"$out")" '1024 1024'
  execd_params none
}
