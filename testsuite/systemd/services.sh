# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# The daemons as services. The last test removes them.

has_new_process() { [[ $(property MainPID "$1") != "$2" ]] && systemctl is-active "$1"; }

test_services_come_back_and_leave_jobs_alone() {
  local unit old
  start true
  for unit in ocs8012-{qmaster,execd}.service; do
    is "$(systemctl is-enabled "$unit") $(property Slice "$unit") $(property MemoryAccounting "$unit")" 'enabled ocs8012.slice yes'
    systemctl stop "$unit"
    is "$(property ActiveState)" active
    systemctl start "$unit"
    has "$(qstat -f -u alice)" "all.q@node-1.*1/8"
    old=$(property MainPID "$unit")
    kill -KILL "$old"
    await has_new_process "$unit" "$old"
  done
  "$SGE_ROOT/default/common/sgeexecd" restart
  systemctl is-active ocs8012-execd
  finish
  is "$(accounted failed) $(accounted exit_status)" '0 0'
}

test_a_stop_of_the_slice_under_starting_jobs_closes_no_queue() {
  submit 'echo ran' -t 1-200
  await grep -q ran "$out"
  systemctl stop ocs8012.slice
  systemctl start ocs8012-{qmaster,execd}.service
  qdel "$job"
  ended
  is "$(qselect -qs E 2>/dev/null || :)" ''
  run true
}

test_a_service_that_cannot_start_says_why_and_can_be_stopped() {
  local script=$SGE_ROOT/default/common/sgemaster database=$SGE_ROOT/default/spooldb
  "$script" stop
  mv "$database" "$database.away"
  has "$("$script" start 2>&1 || :)" 'sge_qmaster: .*spool'
  "$script" stop
  has "$(property ActiveState ocs8012-qmaster.service)" '^(inactive|failed)$'
  mv "$database.away" "$database"
  "$script" start
  run true
}

test_a_shadow_host_runs_both_daemons_in_one_service() {
  local service=ocs8012-qmaster.service script=$SGE_ROOT/default/common/sgemaster old
  "$SGE_ROOT/inst_sge" -sm -auto /tmp/answers
  is "$(ps -o comm= -p "$(property MainPID $service)")" sge_shadowd
  old=$(pgrep -x sge_qmaster)
  has "$(<"/proc/$old/cgroup")" $service
  kill -KILL "$old"
  await qconf -sh
  systemctl stop $service
  await fails pgrep -x 'sge_(qmaster|shadowd)'

  echo elsewhere >"$SGE_ROOT/default/common/act_qmaster"
  systemctl start $service
  fails pgrep -x sge_qmaster
  "$script" -migrate
  has "$(<"/proc/$(pgrep -nx sge_qmaster)/cgroup")" $service
  run true

  rm "$SGE_ROOT/default/common/shadow_masters"
  systemctl restart $service
  is "$(ps -o comm= -p "$(property MainPID $service)")" sge_qmaster
}

test_two_clusters_share_a_host() {
  printf '%s\n' CELL_NAME=two SGE_QMASTER_PORT=9000 SGE_CLUSTER_NAME=two SLICE_NAME=ocs8012 ADD_TO_RC=true >/tmp/two
  has "$("$SGE_ROOT/inst_sge" -m -auto /tmp/two 2>&1 || :)" 'belongs to something else'
  sed -i s/ocs8012/second/ /tmp/two
  "$SGE_ROOT/inst_sge" -m -x -auto /tmp/two
  (
    # shellcheck source=/dev/null
    . "$SGE_ROOT/two/common/settings.sh"
    qconf -rattr queue load_thresholds NONE all.q
    alice qsub -sync y -o two -b y -shell n /bin/cat /proc/self/cgroup
  )
  has "$(<two)" /second.slice/second-jobs.slice/second.1.scope
  "$SGE_ROOT/inst_sge" -ux -um -auto /tmp/two
  is "$(systemctl list-units --no-legend 'second*')" ''
  run true
}

test_the_web_server_is_a_service() {
  local unit=ocs8012-webd.service old
  "$SGE_ROOT/inst_sge" -web -auto /tmp/answers
  old=$(property MainPID $unit)
  is "$(systemctl is-enabled $unit) $(ps -o user= -p "$old")" 'enabled nobody'
  kill -KILL "$old"
  await has_new_process $unit "$old"
  "$SGE_ROOT/default/common/sgewebd" restart
  is "$("$SGE_ROOT/default/common/sgewebd" status)" "sge_webd runs, as process $(property MainPID $unit)"
  await alice qmon -print
  "$SGE_ROOT/inst_sge" -uweb -auto /tmp/answers
  is "$(find /etc/systemd -name $unit)$(pgrep -x sge_webd || :)" ''
  systemctl is-active ocs8012-relayd
}

test_uninstall() {
  start true
  has "$("$SGE_ROOT/inst_sge" -ux -auto /tmp/answers 2>&1 || :)" "jobs run on node-1: $job"
  finish
  "$SGE_ROOT/inst_sge" -ux -auto /tmp/answers
  fails qconf -se node-1
  "$SGE_ROOT/inst_sge" -um -auto /tmp/answers
  is "$(find /etc/systemd -name 'ocs8012*')$(systemctl list-units --no-legend 'ocs8012*')" ''
  fails pgrep '^sge_'
}
