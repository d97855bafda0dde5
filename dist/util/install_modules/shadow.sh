# shellcheck shell=sh disable=SC2154 # common.sh sets the variables
# Shadow masters.

install_shadow() {
  need_program sge_shadowd sge-master
  enter_cell_as_admin
  case $(bootstrap_value listen_address) in
    '' | none | NONE) ;;
    *) die "$common/bootstrap has a listen_address, which only one host can have; set it to none" ;;
  esac
  database=$(bootstrap_value spooling_params)
  for directory in "$common" "$(bootstrap_value qmaster_spool_dir)" "$database"; do
    as_admin test -d "$directory" -a -w "$directory" ||
      die "$ADMIN_USER cannot write in $directory on this host; a shadow must share it with the master"
  done
  as_admin test -e "$database/holder" || die "$database is not the master's spool; a shadow must share that"
  reach_master h
  qconf -sh | grep -qxF "$host" || die "$host is no admin host; on the master, run: qconf -ah $host"
  # The first line is the master, which so becomes a shadow once another host has taken over.
  [ -e "$common/shadow_masters" ] || write_file shadow_masters 644 <"$common/act_qmaster"
  if ! sge_shadowd -listed 2>/dev/null; then
    { awk 1 "$common/shadow_masters" && echo "$host"; } >"$work/shadows"
    replace_file shadow_masters 644 <"$work/shadows"
  fi
  choose_slice
  "$common/sgemaster" -shadowd start
  start_at_boot qmaster
  echo "$host is a shadow master."
}

uninstall_shadow() {
  enter_cell_as_admin
  ! "$common/sgemaster" status | grep -q '^sge_qmaster runs' ||
    die "$host is the acting master; first run sgemaster -migrate on another host"
  quietly "$common/sgemaster" -shadowd stop
  if [ -e "$common/shadow_masters" ]; then
    HOST=$host awk '{ name = tolower($1); sub(/\r/, "", name) }
      name != ENVIRON["HOST"] && index(name, ENVIRON["HOST"] ".") != 1' "$common/shadow_masters" >"$work/shadows"
    replace_file shadow_masters 644 <"$work/shadows"
  fi
  ! sge_shadowd -listed 2>/dev/null || die "take $host out of $common/shadow_masters by hand, and run this again"
  not_at_boot qmaster
  echo "$host is no shadow master any more."
}
