# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# Making a cell, and starting its master.

is_admin_user() {
  id -u "$1" >/dev/null 2>&1 || { echo 'there is no such user' && return 1; }
  [ "$(id -u)" -eq 0 ] || [ "$1" = "$(id -un)" ] || { echo 'only root can install for another user' && return 1; }
}

is_gid_range() {
  fits "$1" '[1-9][0-9]{2,8}(-[1-9][0-9]{2,8})?(,[1-9][0-9]{2,8}(-[1-9][0-9]{2,8})?)*' \
    'a range of group ids above 99 looks like 20000-20500' || return
  echo "$1" | awk -v RS=, -F- 'NF == 2 && $1 + 0 > $2 + 0 { print "the range ends before it starts"; exit 1 }'
}

# An installation that is taken up again may be listening there itself.
is_free_port() {
  is_port "$1" || return
  [ -z "${LISTEN_ADDRESS:-}" ] && [ ! -e "$common/bootstrap" ] || return 0
  ! grep -qsE ":$(printf %04X "$1") 0+:0000 0A " /proc/net/tcp /proc/net/tcp6 || { echo 'this port is in use' && return 1; }
}

is_address() { fits "$1" '[0-9a-fA-F:.]*' 'this is no IP address'; }
is_tuning() { fits "$1" '[123]' 'the answer is 1, 2 or 3'; }

# host_names LIST: a word may also be a file of names.
host_names() {
  for word in $(echo "$1" | tr , ' '); do
    if [ -f "$word" ]; then tr -d '\r' <"$word"; else echo "$word"; fi
  done
}

are_hosts() {
  for name in $(host_names "$1"); do is_name "$name" || return; done
}

ask_about_cell() {
  [ "$(id -u)" -eq 0 ] && owner=$(stat -c %U "$SGE_ROOT/") || owner=$(id -un)
  [ "${ADMIN_USER:-}" != none ] || ADMIN_USER=$(id -un)
  ask ADMIN_USER 'The admin user, who owns the cell and runs qmaster' "$owner" is_admin_user
  ask SGE_QMASTER_PORT "qmaster's port" 6444 is_free_port
  ask SGE_EXECD_PORT 'The value of SGE_EXECD_PORT' $((SGE_QMASTER_PORT % 65535 + 1)) is_port
  ask SGE_CLUSTER_NAME 'The name of the cluster' "p$SGE_QMASTER_PORT" is_name
  ask QMASTER_SPOOL_DIR "qmaster's directory for its log" "$cell/spool/qmaster" is_path
  ask DB_SPOOLING_DIR 'The directory of the Berkeley DB spool' "$cell/spooldb" is_path
  ask HOSTNAME_RESOLVING 'Compare host names without their domain?' true is_boolean
  is_true "$HOSTNAME_RESOLVING" && ignore_fqdn=true || ignore_fqdn=false
  [ "$ignore_fqdn" = true ] || ask DEFAULT_DOMAIN 'The domain of host names that have none' none is_name
  : "${LISTEN_ADDRESS:=}"
  problem=$(is_address "$LISTEN_ADDRESS") || die "LISTEN_ADDRESS=\"$LISTEN_ADDRESS\": $problem"
  case ${SPOOLING_METHOD:-berkeleydb} in
    berkeleydb | Please*) ;;
    *) echo "SPOOLING_METHOD=$SPOOLING_METHOD: the spool is kept in Berkeley DB, the only method there is." ;;
  esac
  : "${SECURITY_MODE:=key}"
  problem=$(fits "$SECURITY_MODE" 'key|munge|none' 'the answer is key, munge or none') ||
    die "SECURITY_MODE=\"$SECURITY_MODE\": $problem"
  case ${SHADOW_HOST:-none} in none | Please*) SHADOW_HOST='' ;; esac
  problem=$(are_hosts "$SHADOW_HOST") || die "SHADOW_HOST=\"$SHADOW_HOST\": $problem"
  if [ -n "$(ls -A "$DB_SPOOLING_DIR" 2>/dev/null)" ] && [ ! -e "$common/bootstrap" ]; then
    die "$DB_SPOOLING_DIR is not empty, and may be another cell's spool; choose another directory"
  fi
}

ask_about_cluster() {
  ask EXECD_SPOOL_DIR "The directory for the execution hosts' spools" "$cell/spool" is_path
  ask GID_RANGE 'Unused group ids, to mark the processes of jobs' 20000-20500 is_gid_range
  ask ADMIN_MAIL 'Who gets mail about failures' none
  ask ADMIN_HOST_LIST 'More admin hosts' '' are_hosts
  ask SUBMIT_HOST_LIST 'More submit hosts' '' are_hosts
  ask EXEC_HOST_LIST 'The hosts where install_execd will run' '' are_hosts
  ask SCHEDD_CONF 'Count new jobs as load at once (1), or not (2)' 1 is_tuning
}

warn_of_risks() {
  [ -z "$(find "$SGE_ROOT/" -maxdepth 0 -perm -o+w)" ] || warn "any user can write in $SGE_ROOT, from where root runs programs"
  [ "$(id -u)" -ne 0 ] || setpriv --reuid 65534 --regid 65534 --clear-groups test -x "$SGE_ROOT/util/arch" ||
    warn "other users cannot reach $SGE_ROOT; see the modes of the directories above it"
  ! ranges_overlap "$GID_RANGE" "$(getent group | cut -d: -f3 | paste -sd,)" ||
    warn "a group of this host has an id within $GID_RANGE, and jobs would get its rights; change gid_range with qconf -mconf"
}

# Root may have no say on a file server.
as_admin() {
  if [ "$ADMIN_USER" = "$(id -un)" ]; then
    "$@"
  else
    setpriv --reuid "$ADMIN_USER" --regid "$(id -g "$ADMIN_USER")" --init-groups "$@"
  fi
}

# make_directory PATH MODE
make_directory() {
  as_admin test -d "$1" -a -w "$1" && return
  as_admin install -d -m "$2" "$1" 2>/dev/null ||
    quietly install -d -m "$2" -o "$ADMIN_USER" -g "$(id -g "$ADMIN_USER")" "$1"
}

# write_file NAME MODE <TEXT: into the cell, whole or not at all, and never over another.
write_file() {
  # shellcheck disable=SC2016
  as_admin sh -ec 'umask 077; cat >"$1.new"; chmod "$2" "$1.new"; sync "$1.new"; mv -n "$1.new" "$1"; rm -f "$1.new"' \
    sh "$common/$1" "$2"
}

# replace_file NAME MODE <TEXT
replace_file() {
  as_admin rm -f "$common/$1.next"
  write_file "$1.next" "$2"
  as_admin mv "$common/$1.next" "$common/$1"
}

random_hex() {
  od -An -vN"$1" -tx1 /dev/urandom | tr -d ' \n'
}

write_settings() {
  {
    for name in SGE_ROOT SGE_CELL SGE_CLUSTER_NAME SGE_QMASTER_PORT SGE_EXECD_PORT; do
      eval "value=\$$name"
      if [ "$1" = sh ]; then echo "export $name='$value'"; else echo "setenv $name '$value'"; fi
    done
    cat "$SGE_ROOT/util/rctemplates/settings.$1"
  } | write_file "settings.$1" 644
}

write_start_script() {
  {
    sed -n '1,/END INIT INFO/p' "$SGE_ROOT/util/rctemplates/$1"
    echo "common='$common'"
    sed '1,/END INIT INFO/d' "$SGE_ROOT/util/rctemplates/$1"
  } | write_file "$1" 755
}

# A cell of an earlier release lacks it.
add_web_script() { [ -e "$common/sgewebd" ] || write_start_script sgewebd; }

make_cell() {
  as_admin test -x "$SGE_ROOT/bin/$arch/sge_qmaster" || die "$ADMIN_USER cannot run the programs in $SGE_ROOT"
  for directory in "$cell" "$common" "$cell/spool" "$QMASTER_SPOOL_DIR"; do make_directory "$directory" 755; done
  make_directory "$DB_SPOOLING_DIR" 700
  write_file installing 644 </dev/null
  { random_hex 32 && echo; } | write_file cluster_key 600
  echo "$SGE_CLUSTER_NAME" | write_file cluster_name 644
  "$SGE_ROOT/utilbin/$arch/gethostname" -name | write_file act_qmaster 644
  write_file bootstrap 644 <<END
admin_user         $ADMIN_USER
default_domain     $([ "$ignore_fqdn" = true ] && echo none || echo "$DEFAULT_DOMAIN")
ignore_fqdn        $ignore_fqdn
spooling_method    berkeleydb
spooling_params    $DB_SPOOLING_DIR
binary_path        $SGE_ROOT/bin
qmaster_spool_dir  $QMASTER_SPOOL_DIR
security_mode      $SECURITY_MODE
cluster_id         $(random_hex 8)
qmaster_port       $SGE_QMASTER_PORT
listen_address     ${LISTEN_ADDRESS:-none}
END
  for script in sgemaster sgeexecd sgerelayd sgewebd; do write_start_script $script; done
  write_settings csh
  write_settings sh
}

# add_hosts QCONF_SUFFIX HOST...
add_hosts() {
  suffix=$1
  shift
  for name; do
    # A host is listed under the name that it gives itself, which need not be its first name in DNS.
    output=$(SGE_HOST_LOOKUP=false qconf "-a$suffix" "$name" 2>&1) || case $output in *'already exists') ;; *) die "$output" ;; esac
  done
}

# set_keys FILE KEY VALUE...
set_keys() {
  file=$1
  shift
  while [ $# -gt 0 ]; do
    KEY=$1 VALUE=$2 awk '$1 == ENVIRON["KEY"] { $0 = $1 " " ENVIRON["VALUE"] } 1' "$file" >"$file.new"
    mv "$file.new" "$file"
    shift 2
  done
}

configure_cluster() {
  qconf -sconf >"$work/global"
  set_keys "$work/global" execd_spool_dir "$EXECD_SPOOL_DIR" gid_range "$GID_RANGE" administrator_mail "$ADMIN_MAIL"
  quietly qconf -Mconf "$work/global"
  if [ "$SCHEDD_CONF" != 1 ]; then
    qconf -ssconf >"$work/scheduler"
    set_keys "$work/scheduler" job_load_adjustments NONE load_adjustment_decay_time 0:0:0
    quietly qconf -Msconf "$work/scheduler"
  fi
  # shellcheck disable=SC2046
  add_hosts h $(host_names "$ADMIN_HOST_LIST $EXEC_HOST_LIST $SHADOW_HOST")
  # shellcheck disable=SC2046
  add_hosts s "$host" $(host_names "$SUBMIT_HOST_LIST")

  for pe in make mpi smp; do
    qconf -sp $pe >/dev/null 2>&1 || quietly qconf -Ap "$SGE_ROOT/util/resources/pe/$pe"
  done
  printf 'group_name @allhosts\nhostlist NONE\n' >"$work/allhosts"
  qconf -shgrp @allhosts >/dev/null 2>&1 || quietly qconf -Ahgrp "$work/allhosts"
  printf 'qname all.q\nhostlist @allhosts\npe_list make smp mpi\n' >"$work/all.q"
  qconf -sq all.q >/dev/null 2>&1 || quietly qconf -Aq "$work/all.q"
}

install_qmaster() {
  need_program sge_qmaster sge-master
  if [ -e "$common/bootstrap" ] && [ ! -e "$common/installing" ]; then
    enter_cell_as_admin
    echo "The cell in $cell is installed already, and stays as it is."
    add_web_script
    "$common/sgemaster" start
  else
    [ "$(id -u)" -eq 0 ] || [ -w "$SGE_ROOT" ] || [ -w "$cell" ] ||
      die "$(id -un) cannot write in $SGE_ROOT; run this as root, or see WITHOUT ROOT in $SGE_ROOT/INSTALL"
    ask_about_cell
    ask_about_cluster
    ask_about_slice
    warn_of_risks
    make_cell
    enter_cell
    "$common/sgemaster" status >/dev/null || quietly sge_qmaster -init
    "$common/sgemaster" start ||
      die "qmaster did not start. Mend the cause and run this again; for other answers, first remove $cell and $DB_SPOOLING_DIR"
    configure_cluster
    as_admin rm "$common/installing"
    echo "qmaster serves on $host, port $SGE_QMASTER_PORT. To use the cluster: . $common/settings.sh"
  fi
  choose_slice
  start_at_boot qmaster
}
