# shellcheck shell=sh disable=SC2154 # common.sh sets the variables
# Taking this host's daemons away. Spools, logs and accounting stay, for the administrator to keep or remove.

refuse_while_jobs_run() {
  jobs=$(qstat -u '*' -s rs -g t -q "*@$host" 2>/dev/null | awk 'NR > 2 && $1 ~ /^[0-9]+$/ { print $1 }' | sort -nu | xargs)
  [ -z "$jobs" ] || die "jobs run on $host: $jobs. Disable it with qmod -d '*@$host', and wait for them or delete them"
}

# names_host QCONF_OPTION NAME: whether its hostlist has this host itself.
names_host() {
  SGE_SINGLE_LINE=1 qconf "$@" | sed -n 's/^hostlist  *//p' | tr ', ' '\n' | grep -qxF "$host"
}

leave_cluster() {
  for queue in $(qconf -sql 2>/dev/null); do
    qconf -purge queue '*' "$queue@$host" >/dev/null 2>&1 || : # it may have no values for this host
    ! names_host -sq "$queue" || quietly qconf -dattr queue hostlist "$host" "$queue"
  done
  for group in $(qconf -shgrpl 2>/dev/null); do
    ! names_host -shgrp "$group" || quietly qconf -dattr hostgroup hostlist "$host" "$group"
  done
  spool=$(host_setting execd_spool_dir)
  quietly "$common/sgeexecd" softstop
  ! qconf -sel 2>/dev/null | grep -qxF "$host" || quietly qconf -de "$host"
  ! qconf -sconfl 2>/dev/null | grep -qxF "$host" || quietly qconf -dconf "$host"
  as_admin rm -f "$spool/$host/installed"
}

uninstall_execd() {
  enter_cell_as_admin
  is_here relayd && had_relay=yes || had_relay=''
  "$common/sgerelayd" start
  if qconf -sh >/dev/null 2>&1; then
    if ! is_here execd && ! qconf -sel 2>/dev/null | grep -qxF "$host"; then
      [ -n "$had_relay" ] || quietly "$common/sgerelayd" stop
      echo "$host is no execution host, so nothing is changed."
      return
    fi
    refuse_while_jobs_run
    leave_cluster
  else
    echo "qmaster does not answer, so $host stays in its configuration."
  fi
  quietly "$common/sgeexecd" stop
  not_at_boot execd
  echo "$host is no execution host any more."
}

uninstall_qmaster() {
  enter_cell
  master=$(tr -d '\r' <"$common/act_qmaster")
  echo "${master%%.*}" | grep -qixF "${host%%.*}" || is_here qmaster || die "the master is $master; run this there"
  quietly "$common/sgemaster" stop
  not_at_boot qmaster
  echo "qmaster is stopped, and will not start at boot. $cell and $(bootstrap_value spooling_params) stay."
}

uninstall_relay() {
  enter_cell
  ! is_here execd || die "$host is an execution host, and needs its relay; -ux removes both"
  ! is_here qmaster || die "$host is a master or a shadow, and needs its relay; -um removes both"
  ! is_here webd || die "$host runs sge_webd, which needs its relay; add -uweb to remove both"
  quietly "$common/sgerelayd" stop
  not_at_boot relayd
  echo "The relay of $host is stopped, and will not start at boot."
}
