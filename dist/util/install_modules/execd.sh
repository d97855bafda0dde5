# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# shellcheck disable=SC2034 # the modules read each other's variables
# Making this host an execution host, or one that only submits.

# Only the daemons hold the key, so commands reach qmaster through the relay.
reach_master() {
  enter_cell
  "$common/sgerelayd" start
  output=$(qconf -sh 2>&1) || case $output in
    *'nor admin host') die "the master does not know this host; there, run: qconf -a$1 $host" ;;
    *) die "$output" ;;
  esac
}

install_relay() {
  reach_master s
  choose_slice
  start_at_boot relayd
  echo "$host reaches qmaster. To use the cluster: . $common/settings.sh"
}

is_optional_path() { [ -z "$1" ] || is_path "$1"; }

configure_locally() {
  if qconf -sconf "$host" >/dev/null 2>&1; then
    echo "$host keeps its local configuration."
    return
  fi
  ask EXECD_SPOOL_DIR_LOCAL 'A spool directory of this host alone, if it needs one' '' is_optional_path
  [ -n "$EXECD_SPOOL_DIR_LOCAL" ] || return 0
  [ "$EXECD_SPOOL_DIR_LOCAL" != "$(SGE_SINGLE_LINE=1 qconf -sconf | sed -n 's/^execd_spool_dir  *//p')" ] || return 0
  echo "execd_spool_dir $EXECD_SPOOL_DIR_LOCAL" >"$work/$host"
  quietly qconf -Aconf "$work/$host"
}

# Nothing is added for a host that was installed before: the administrator may have taken it out since.
join_default_queue() {
  ! grep -qsixF "${host%%.*}" "$common/migrated_hosts" || return 0
  qconf -sq all.q >/dev/null 2>&1 && qconf -shgrp @allhosts >/dev/null 2>&1 || return 0
  processors=$(qconf -se "$host" | sed -n 's/^processors  *//p')
  [ "${processors:-0}" -gt 0 ] || die "sge_execd runs, but qmaster has not heard from it; see its messages file"
  SGE_SINGLE_LINE=1 qconf -sq all.q | grep '^slots' | grep -qF "[$host=" ||
    quietly qconf -aattr queue slots "[$host=$processors]" all.q
  quietly qconf -aattr hostgroup hostlist "$host" @allhosts
}

# host_setting KEY
host_setting() { SGE_SINGLE_LINE=1 qconf -sconf global "$host" 2>/dev/null | sed -n "s/^$1  *//p" | tail -n 1; }

other_execd_runs() {
  for process in /proc/[0-9]*; do
    program=$(readlink "$process/exe") || continue
    case $program in "$(cd "$SGE_ROOT" && pwd -P)"/*) ;; */sge_execd*)
      [ "$(readlink "$process/ns/uts")" != "$(readlink /proc/self/ns/uts)" ] || return 0 ;;
    esac
  done
  return 1
}

# Grid Engine kills every process that has the group of its job.
refuse_old_gid_range() {
  range=$(host_setting gid_range)
  [ -s "$common/migrated_gids" ] && ranges_overlap "$range" "$(cat "$common/migrated_gids")" && other_execd_runs || return 0
  die "another sge_execd runs here, and the old cluster's would kill new jobs: both use the gid_range $range." \
    "Stop it, or set an unused range with qconf -mconf, and with qconf -mconf $host if that has one"
}

install_execd() {
  need_program sge_execd sge-exec
  reach_master h
  qconf -sh | grep -qxF "$host" || die "$host is no admin host; on the master, run: qconf -ah $host"
  "$common/sgeexecd" status >/dev/null || refuse_old_gid_range
  configure_locally
  choose_slice
  "$common/sgeexecd" start
  mark=$(host_setting execd_spool_dir)/$host/installed
  if [ ! -e "$mark" ]; then
    offer_gpus
    join_default_queue
    ADMIN_USER=$(stat -c %U "${mark%/*}")
    as_admin touch "$mark"
  fi
  start_at_boot execd
  echo "$host is an execution host."
}
