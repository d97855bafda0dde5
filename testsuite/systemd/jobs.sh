# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# A job's life in its scope.

test_job_has_its_scope() {
  start 'cat /proc/self/cgroup /proc/$PPID/cgroup'
  has "$(<"$out")" "/ocs8012.slice/ocs8012-jobs.slice/$scope"
  has "$(<"$out")" /ocs8012.slice/ocs8012-shepherds.scope
  is "$(property Slice) $(property TasksMax)" 'ocs8012-jobs.slice infinity'
  finish
  no_job_units
  run 'grep -o "ocs8012[.0-9]*scope" /proc/self/cgroup' -t 4-7:3
  is "$(sort -u "$out" | xargs)" "ocs8012.$job.4.scope ocs8012.$job.7.scope"
  no_job_units
}

ticks() { wc -l <"$out.ticks"; }
ticks_beyond() { (($(ticks) > $1)); }
# A shell that is stopped in vfork() stays in the state D, and then its child has T.
is_suspended() {
  local pid
  pid=$(<"$out.pid")
  if can_freeze; then is "$(property FreezerState)" frozen; else has "$(ps -o stat= -p "$pid" --ppid "$pid")" T; fi
}

test_many_tasks_start_at_once() {
  run true
  has "$(<"/proc/$(pgrep -nx sge_nursery)/cgroup")" ocs8012-shepherds.scope
  systemctl stop ocs8012-shepherds.scope
  fails grep -q 'shepherds.scope.*timed out' <(journalctl -b)
  run 'cat /proc/self/cgroup' -t 1-24
  is "$(grep -o "ocs8012\.$job\.[0-9]*\.scope" "$out" | sort -u | wc -l)" 24
  await no_job_units
}

test_suspension_and_deletion_reach_detached_processes() {
  start 'setsid sh -c "echo \$\$ >$JOB_ID.pid; while sleep 0.1; do echo >>$JOB_ID.ticks; done" &'
  await ticks_beyond 0
  qmod -sj "$job"
  await is_suspended
  local before
  before=$(ticks)
  run true -N meanwhile
  job=$((job - 1)) && scope=ocs8012.$job.scope out=/home/alice/$job
  is "$(ticks)" "$before"
  qmod -usj "$job"
  await ticks_beyond "$before"
  qmod -sj "$job"
  await is_suspended
  qdel "$job"
  ended
  fails kill -0 "$(<"$out.pid")"
  no_job_units
}

test_warnings_reach_detached_processes() {
  start 'trap : USR2; setsid sh -c "trap \"echo warned; exit\" USR2; echo listening; while :; do sleep 0.2; done" &' -notify
  await grep -q listening "$out"
  qdel "$job"
  await grep -q warned "$out"
  finish
}

test_wrapped_job_has_its_scope_and_its_notice() {
  printf '#!/bin/sh\nWRAPPED=yes sge_shepherd\n' | install -m 755 /dev/stdin /usr/local/bin/wrapper
  echo 'shepherd_cmd /usr/local/bin/wrapper' >/tmp/node-1
  qconf -Mconf /tmp/node-1 || qconf -Aconf /tmp/node-1
  start 'trap "echo warned" USR2; echo "wrapped: $WRAPPED"; cat /proc/self/cgroup' -notify -l h_rt=5
  systemctl restart ocs8012-execd.service
  await grep -q warned "$out"
  finish
  execd_params none
  has "$(<"$out")" 'wrapped: yes'
  has "$(<"$out")" "$scope"
  has "$(accounted failed)" '^37'
  is "$(accounted exit_status)" 0
  no_job_units
}

test_lost_shepherd_leaves_nothing() {
  start 'echo $PPID >$JOB_ID.shepherd; setsid sleep 999 & echo $! >$JOB_ID.pid'
  kill -KILL "$(<"$out.shepherd")"
  ended
  has "$(accounted end_reason)" 'shepherd died'
  await fails kill -0 "$(<"$out.pid")"
  no_job_units
}

test_shutdown_is_no_fault_of_the_job() {
  run 'kill $$'
  has "$(accounted failed)" '^100'
  start '[ $RESTARTED = 0 ] || exit 0' -r y
  local rerunnable=$job
  start true
  systemctl stop ocs8012.slice
  systemctl start ocs8012-qmaster ocs8012-execd
  ended
  has "$(accounted end_reason)" 'shut down'
  job=$rerunnable
  ended
  is "$(accounted exit_status | xargs)" '143 (Terminated) 0'
  no_job_units
}

test_no_scope_stays_behind_while_systemd_reloads() {
  submit 'grep -o "ocs8012[.0-9]*scope" /proc/self/cgroup | head -n 1' -t 1-16 -tc 4
  for _ in 1 2; do systemctl daemon-reexec && systemctl daemon-reload; done
  ended
  is "$(sort -u "$out" | wc -l) $(accounted failed | sort -u)" '16 0'
  no_job_units
}

test_bus_outage_harms_no_job() {
  start true
  local first=$job
  systemctl daemon-reexec &
  run 'cat /proc/self/cgroup'
  has "$(<"$out")" "$scope"
  wait
  systemctl stop dbus.socket dbus.service
  run 'cat /proc/self/cgroup'
  systemctl start dbus.socket dbus.service
  has "$(<"$out")" "$scope"
  job=$first out=/home/alice/$first
  finish
  is "$(accounted failed) $(accounted exit_status)" '0 0'
  no_job_units
}

test_usage_of_short_and_detached_work() {
  run 'setsid sh -c "hog cpu 2; hog memory 100; head -c 200M /dev/zero >$JOB_ID.big; echo over" &
    until grep -q over $JOB_ID; do sleep 0.5; done; rm $JOB_ID.big'
  within "$(recorded cpu)" 2 1000
  within "$(recorded maxrss)" 100e6 160e6
  within "$(recorded io)" 0.38 0.45
  run '' -b y -shell n /bin/true
  within "$(recorded cpu)" 1e-6 100
  within "$(recorded maxrss)" 1e5 50e6
}

shows_usage() { qstat -j "$job" | grep -E '^usage.*cpu=00:00:0[1-9].*maxvmem=[0-9.]+[KMG]'; }

test_usage_collection() {
  local mode
  for mode in TRUE PDC HYBRID; do
    execd_params USAGE_COLLECTION=$mode
    start 'hog cpu 1; hog space 1024 stay &'
    await shows_usage
    [[ $mode == TRUE ]] || await eval 'shows_usage | grep maxvmem=1.0'
    finish
    if [[ $mode == TRUE ]]; then within "$(recorded maxvmem)" 1e5 200e6; else within "$(recorded maxvmem)" 1e9 2e9; fi
  done
  execd_params USAGE_COLLECTION=FALSE
  start 'hog cpu 2'
  fails shows_usage
  finish
  execd_params none
}

test_without_scopes() {
  execd_params ENABLE_SYSTEMD=false
  start 'cat /proc/self/cgroup; ulimit -v' -l h_vmem=100M
  has "$(<"$out")" ocs8012-execd.service
  has "$(<"$out")" '^102400$'
  systemctl restart ocs8012-execd
  finish
  is "$(accounted failed) $(accounted exit_status)" '0 0'
  execd_params none
}

# A process that writes to a frozen file system cannot be frozen itself, like one that waits for a file server.
test_unfinished_freeze_is_undone() {
  truncate -s 20M /tmp/disk && mkfs.ext4 -q /tmp/disk && mkdir -p /mnt/disk && mount -o loop /tmp/disk /mnt/disk
  chmod 777 /mnt/disk
  fsfreeze -f /mnt/disk
  start 'touch /mnt/disk/file & echo $! >$JOB_ID.stuck
    sh -c "echo \$\$ >$JOB_ID.pid; while sleep 0.1; do echo >>$JOB_ID.ticks; done" &'
  await ticks_beyond 0
  await eval 'ps -o stat= -p "$(<"$out.stuck")" | grep D'
  qmod -sj "$job"
  if can_freeze; then await eval '[[ $(property FreezerState) == freezing ]]'; else await is_suspended; fi
  qmod -usj "$job"
  await ticks_beyond $(($(ticks) + 10))
  fsfreeze -u /mnt/disk
  await test -e /mnt/disk/file
  await ticks_beyond $(($(ticks) + 10))
  finish
  no_job_units
  umount /mnt/disk
}

test_thaw_outlasts_an_outage() {
  start 'sh -c "echo \$\$ >$JOB_ID.pid; while sleep 0.1; do echo >>$JOB_ID.ticks; done" &'
  await ticks_beyond 0
  qmod -sj "$job"
  await is_suspended
  systemctl stop dbus.socket dbus.service
  mv /run/systemd/private{,.away}
  qmod -usj "$job"
  sleep 8 # longer than one try
  mv /run/systemd/private{.away,}
  systemctl start dbus.socket dbus.service
  await ticks_beyond $(($(ticks) + 10))
  finish
  no_job_units
}
