# shellcheck shell=sh
# What the start-up scripts share.

unset SGE_DIALECT # what a daemon starts speaks the dialect of the cell

# process_is PID NAME: a zombie is nothing any more.
process_is() {
  case $(cat "/proc/$1/stat" 2>/dev/null) in
    *") Z "*) return 1 ;;
    *"($2)"*) return 0 ;;
    *) return 1 ;;
  esac
}

# runs_from PID_FILE NAME: sets `pid`.
runs_from() {
  pid=$(cat "$1" 2>/dev/null) && process_is "$pid" "$2"
}

has_threads() { grep -Eqs '^Threads:[[:space:]]+([2-9]|[0-9]{2,})$' "/proc/$1/status"; }

# await_end PID NAME: a zombie keeps its sockets and locks until its last thread has ended.
await_end() {
  tries=1200
  while process_is "$1" "$2" || has_threads "$1"; do
    [ $((tries -= 1)) -gt 0 ] || { echo "$2 (process $1) does not stop" >&2 && return 1; }
    sleep 0.05
  done
}

# stop_from PID_FILE NAME [SIGNAL]
stop_from() {
  runs_from "$1" "$2" || return 0
  require_right
  echo "Stopping $2"
  kill -s "${3:-TERM}" "$pid" && await_end "$pid" "$2"
}

# report_on PID_FILE NAME: with the exit status of an init script.
report_on() {
  if runs_from "$1" "$2"; then echo "$2 runs, as process $pid"; else echo "$2 does not run" && return 3; fi
}

# is_service DAEMON: whether systemd runs this cell's daemon on this host. Sets `unit`.
is_service() {
  unit=$(cat "$SGE_ROOT/$SGE_CELL/common/slice_name" 2>/dev/null)-$1.service || :
  [ -d /run/systemd/system ] && grep -qsxF "# Cell: $SGE_ROOT/$SGE_CELL" "/etc/systemd/system/$unit"
}

# The daemons of a cell on one host are all root's, or all the admin user's.
require_right() {
  [ "$(id -u)" -ne 0 ] || return 0
  [ -O "$SGE_ROOT/$SGE_CELL/common/bootstrap" ] && ! started_by_root && ! is_service relayd && return
  echo "Only root can start and stop the daemons of $SGE_ROOT/$SGE_CELL on this host." >&2
  exit 4
}

# launch DAEMON [VERB [OPTION...]]: returns when it serves. The verb is systemctl's, and a service finds its own options.
launch() {
  require_right
  [ -x "$SGE_ROOT/bin/$SGE_ARCH/sge_$1" ] || { echo "sge_$1 is not installed in $SGE_ROOT" >&2 && return 5; }
  if ! is_service "$1"; then
    program=sge_$1
    shift $(($# < 2 ? 1 : 2))
    "$program" "$@"
    return
  fi
  since=$(date +@%s)
  systemctl "${2:-start}" "$unit" && return
  journalctl --sync
  journalctl -q -u "$unit" --since "$since" -o cat | grep -E '^(sge_|This cell)' | tail -n 1 >&2
  return 1
}

# stop_retries DAEMON: systemd goes on trying a service that does not start.
stop_retries() {
  is_service "$1" && [ "$(systemctl is-active "$unit")" = activating ] || return 0
  (require_right) || exit
  echo "Stopping $unit"
  systemctl stop "$unit"
}

# serve DAEMON [OPTION...]: becomes it, in the foreground, for a service manager.
serve() {
  export SGE_ND=1
  program=sge_$1
  shift
  exec "$program" "$@"
}

start_relay() {
  sge_relayd -status 2>/dev/null || launch relayd
}

# When qmaster or execd stops, the relay stays for sge_webd. That is seen to here, since a cell keeps its old scripts.
stop_relay() {
  case ${0##*/} in *sgerelayd*) ;; *) ! runs_from "$(web_pid_file)" sge_webd || return 0 ;; esac
  stop_retries relayd
  ! sge_relayd -status 2>/dev/null || { require_right && sge_relayd -stop; }
}

roots_run_directory() { echo "/run/sge/$(sed -n 's/^cluster_id  *//p' "$SGE_ROOT/$SGE_CELL/common/bootstrap")"; }

started_by_root() (
  for daemon in qmaster shadowd execd relayd webd; do
    ! runs_from "$(roots_run_directory)/$daemon.pid" "sge_$daemon" || exit 0
  done
  exit 1
)

# Where this host's daemons leave their pid files for these scripts.
run_directory() {
  if [ "$(id -u)" -eq 0 ] || started_by_root; then roots_run_directory; else echo "$SGE_ROOT/$SGE_CELL/spool/$(this_host)"; fi
}

# Without root it is kept out of execd's spool, which may be removed meanwhile.
web_pid_file() {
  case $(run_directory) in
    "$(roots_run_directory)") echo "$(roots_run_directory)/webd.pid" ;;
    *) echo "$SGE_ROOT/$SGE_CELL/spool/webd.$(this_host).pid" ;;
  esac
}

this_host() {
  "$SGE_ROOT/utilbin/$SGE_ARCH/gethostname" -aname
}
