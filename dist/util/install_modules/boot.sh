# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# shellcheck disable=SC2034 # the modules read each other's variables
# Starting the daemons at boot: as systemd services, or else from /etc/init.d. DAEMON is qmaster, execd, relayd or webd.

units=/etc/systemd/system

has_systemd() { [ "$(id -u)" -eq 0 ] && [ -d /run/systemd/system ]; }
script_of() { if [ "$1" = qmaster ]; then echo sgemaster; else echo "sge$1"; fi; }
is_our_unit() { grep -qsxF "# Cell: $cell" "$1"; }

init_script_of() { echo "/etc/init.d/$(script_of "$1").$SGE_CLUSTER_NAME"; }
is_our_init_script() { grep -qsxF "common='$common'" "$1"; }

is_slice_name() {
  fits "$1" '[a-z][a-z0-9]{1,63}' 'a slice name has small letters and digits, and starts with a letter' || return
  case $1 in system | user | machine | init) echo 'systemd uses this name itself' && return 1 ;; esac
  for unit in "$units/$1"-*.service; do
    [ ! -e "$unit" ] || is_our_unit "$unit" || { echo "$unit belongs to something else" && return 1; }
  done
}

ask_about_slice() {
  [ -z "${slice_asked:-}" ] || return 0
  has_systemd || { [ -n "$answers" ] && [ -n "${SLICE_NAME:-}" ]; } || return 0
  ask SLICE_NAME "The name of the cluster's systemd slice" "ocs$SGE_QMASTER_PORT" is_slice_name
  slice_asked=yes
}

# It is asked once for a cell.
choose_slice() {
  if [ ! -e "$common/slice_name" ]; then
    ask_about_slice
    [ -n "${slice_asked:-}" ] || return 0
    ADMIN_USER=$(stat -c %U "$common/bootstrap")
    echo "$SLICE_NAME" | write_file slice_name 644
  fi
  slice=$(cat "$common/slice_name")
}

kill_mode_of() {
  if [ "$1" = webd ]; then
    echo KillMode=mixed
  else
    printf '%s\n' '# Without scopes, the jobs are below sge_execd, and must outlive it.' KillMode=process
  fi
}

# write_unit DAEMON DESCRIPTION: one that is there may have been edited, and stays.
write_unit() {
  [ ! -e "$units/$slice-$1.service" ] || return 0
  cat >"$units/$slice-$1.service" <<END
# Cell: $cell
[Unit]
Description=Grid Engine $2 of the cluster $SGE_CLUSTER_NAME
Wants=network-online.target$([ "$1" = relayd ] || echo " $slice-relayd.service")
After=network-online.target remote-fs.target autofs.service$([ "$1" = relayd ] || echo " $slice-relayd.service")
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart=/bin/sh "$(echo "$common/$(script_of "$1")" | sed 's/%/%%/g; s/"/\\"/g; s/\$/$$/g')" serve
Slice=$slice.slice
Restart=on-failure
RestartSec=1
RestartPreventExitStatus=6
TimeoutStartSec=600
$(kill_mode_of "$1")
OOMPolicy=continue
LimitNOFILE=524288
LimitMEMLOCK=infinity
TasksMax=infinity
CPUAccounting=yes
MemoryAccounting=yes
# IOAccounting=yes and IPAccounting=yes can be added here.

[Install]
WantedBy=multi-user.target
END
}

# A daemon that the installer started by hand gives way to the service. Jobs run on.
start_service() {
  systemctl -q is-active "$slice-$1.service" && return
  case $1 in
    relayd) quietly "$common/sgerelayd" stop ;;
    execd) quietly "$common/sgeexecd" softstop ;;
    qmaster) quietly "$common/sgemaster" stop ;;
    webd) quietly "$common/sgewebd" stop ;;
  esac
  quietly systemctl start "$slice-$1.service"
}

add_service() {
  problem=$(is_slice_name "$slice") || die "the slice name $slice: $problem"
  write_unit relayd relay
  case $1 in
    qmaster) write_unit qmaster master ;;
    execd) write_unit execd 'execution daemon' ;;
    webd) write_unit webd 'web server' ;;
  esac
  quietly systemctl daemon-reload
  quietly systemctl enable "$slice-$1.service"
  start_service relayd
  start_service "$1"
}

add_init_script() {
  script=$(init_script_of "$1")
  service=${script##*/}
  [ ! -e "$script" ] || is_our_init_script "$script" ||
    die "$script starts another cluster of the name $SGE_CLUSTER_NAME, and stays; this one will not start at boot"
  mkdir -p /etc/init.d
  sed "s/^# Provides:.*/# Provides: $service/" "$common/$(script_of "$1")" >"$script"
  chmod 755 "$script"
  if command -v update-rc.d >/dev/null; then
    quietly update-rc.d "$service" defaults
  else
    echo "There is no update-rc.d: have the system run '$script start' at boot."
  fi
}

# start_at_boot DAEMON
start_at_boot() {
  [ "$(id -u)" -eq 0 ] || return 0
  ask ADD_TO_RC 'Start the daemons at boot?' "$([ -n "$answers" ] && echo false || echo true)" is_boolean
  is_true "$ADD_TO_RC" || return 0
  if has_systemd; then add_service "$1"; else add_init_script "$1"; fi
}

# is_here DAEMON: whether it runs on this host, or starts at boot.
is_here() {
  "$common/$(script_of "$1")" status 2>/dev/null | grep -q ' runs, as process' ||
    is_our_init_script "$(init_script_of "$1")" || is_our_unit "$units/$(cat "$common/slice_name" 2>/dev/null)-$1.service"
}

remove_service() {
  is_our_unit "$units/$slice-$1.service" || return 0
  quietly systemctl disable --now "$slice-$1.service"
  systemctl reset-failed "$slice-$1.service" 2>/dev/null || :
  rm -rf "$units/$slice-$1.service" "$units/$slice-$1.service.d"
  quietly systemctl daemon-reload
}

# not_at_boot DAEMON: the relay and the slice go with the last daemon that needs them. sge_webd leaves them, since its
# host may have been installed to submit.
not_at_boot() {
  script=$(init_script_of "$1")
  if is_our_init_script "$script"; then
    rm "$script"
    ! command -v update-rc.d >/dev/null || quietly update-rc.d "${script##*/}" remove
  fi
  has_systemd && slice=$(cat "$common/slice_name" 2>/dev/null) || return 0
  remove_service "$1"
  [ "$1" != webd ] && ! is_here webd || return 0
  [ ! -e "$units/$slice-qmaster.service" ] && [ ! -e "$units/$slice-execd.service" ] || return 0
  remove_service relayd
  if [ -z "$(systemctl list-units --no-legend "$slice.*.scope" "$slice-*.scope" "$slice-*.service")" ]; then
    quietly systemctl stop "$slice.slice"
  fi
}
