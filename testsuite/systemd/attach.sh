# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# qrsh -attach and qlog.

test_attached_command_is_in_the_scope() {
  local show='cat /proc/self/cgroup; grep Cpus_allowed_list /proc/self/status; (: </dev/nvidia0) 2>&- && echo first; (: </dev/nvidia1) 2>&- && echo second; :' long
  modprobe -a loop autofs4
  mknod -m 666 /dev/nvidia0 c 10 237 && mknod -m 666 /dev/nvidia1 c 10 235
  map_cards
  start "$show" -binding linear:1:1,0 -l h_rss=60M,gpu=1
  has "$(<"$out")" "$scope"
  has "$(tail -2 "$out" | xargs)" '^first ready$'
  is "$(alice qrsh -attach "$job" "$show" </dev/null)" "$(head -n -1 "$out")"
  alice qrsh -attach "$job" 'touch attached; until [ -e restarted ]; do sleep 0.5; done; echo alive; sleep 999' </dev/null >long 2>&1 &
  long=$!
  alice qlog -f "$job" >followed &
  await test -e attached -a -s followed
  systemctl restart "$(ps -o unit= -p "$(pgrep -x sge_execd)")"
  touch restarted
  await grep -q alive long
  is "$(alice qrsh -attach "$job" 'echo $JOB_ID' </dev/null)" "$job"
  qmod -sj "$job"
  await eval 'qstat -s s -u alice | grep -q .'
  is "$(alice qlog "$job")" "$(<"$out")"
  qmod -usj "$job"
  finish
  wait $!
  is "$(<followed)" "$(<"$out")"
  fails wait "$long"
  is "$(accounted failed) $(accounted exit_status)" '0 0'
  no_job_units
}

test_attached_command_is_in_a_tight_job() {
  printf '%s\n' 'pe_name attached' 'slots 2' 'control_slaves TRUE' >/tmp/attached
  qconf -Ap /tmp/attached
  qconf -aattr queue pe_list attached all.q
  start : -pe attached 2
  has "$(alice qrsh -attach "$job" cat /proc/self/cgroup </dev/null)" "ocs8012-jobs-$job.slice/ocs8012.$job.master.scope"
  finish
  no_job_units
}
