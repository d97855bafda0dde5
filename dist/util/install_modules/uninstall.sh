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
  spool=$(execd_spool)
  quietly "$common/sgeexecd" softstop
  ! qconf -sel 2>/dev/null | grep -qxF "$host" || quietly qconf -de "$host"
  ! qconf -sconfl 2>/dev/null | grep -qxF "$host" || quietly qconf -dconf "$host"
  as_admin rm -f "$spool/$host/installed"
}

uninstall_execd() {
  enter_cell_as_admin
  "$common/sgerelayd" start
  if qconf -sh >/dev/null 2>&1; then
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
  quietly "$common/sgemaster" stop
  not_at_boot qmaster
  echo "qmaster is stopped, and will not start at boot. $cell and $(bootstrap_value spooling_params) stay."
}
