# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# shellcheck disable=SC2034 # the modules read each other's variables
# Running sge_webd on this host.

# shellcheck source=dist/util/rctemplates/web_settings.sh
. "$here/util/rctemplates/web_settings.sh"

is_listen_address() {
  fits "$1" '([0-9.]+|\[[0-9a-fA-F:.]+\]):[0-9]+' 'this is an IP address and a port, like 0.0.0.0:9464 or [::1]:9464' &&
    is_port "${1##*:}"
}

is_readable_file() {
  is_path "$1" || return
  { [ -f "$1" ] && [ -r "$1" ]; } || { echo 'this is no file that can be read' && return 1; }
}

is_certificate() {
  case $1:$WEB_LISTEN in
    :127.* | ':[::1]:'*) ;;
    :*) echo "$WEB_LISTEN is not on the loopback interface, so it needs a certificate" && return 1 ;;
    *) is_readable_file "$1" ;;
  esac
}

is_web_url() {
  fits "$1" '(https?://[][A-Za-z0-9_.:-]+/?)?' 'this is an address without a path, like https://grid.example.org:9464'
}

is_web_user() { [ -z "$1" ] || { is_name "$1" && is_admin_user "$1"; }; }

ask_about_web() {
  ask WEB_LISTEN 'The address and port of sge_webd' 127.0.0.1:9464 is_listen_address
  ask WEB_CERT 'Its certificate file, which any address but loopback needs' '' is_certificate
  [ -z "$WEB_CERT" ] || ask WEB_KEY "The certificate's key file" '' is_readable_file
  [ -n "$WEB_CERT" ] || [ -z "${WEB_KEY:-}" ] || die "WEB_KEY is set, and WEB_CERT is not"
  ask WEB_URL "The address that people use, if it is a proxy's or has another name" '' is_web_url
  problem=$(is_web_user "${WEB_USER:-}") || die "WEB_USER=\"$WEB_USER\": $problem"
}

write_web_settings() {
  {
    echo "# How sge_webd runs on $host; see inst_sge(8). After a change: $common/sgewebd restart"
    for name in WEB_LISTEN WEB_CERT WEB_KEY WEB_URL WEB_USER; do eval "echo \"$name='\${$name:-}'\""; done
  } >"$work/settings"
  if as_admin test -w "$common"; then
    write_file "$(basename "$(web_settings_in_cell)")" 644 <"$work/settings"
  else
    quietly install -D -m 644 "$work/settings" "$(web_settings_on_host)"
  fi
}

remove_web_settings() {
  [ ! -e "$(web_settings_on_host)" ] || { quietly rm "$(web_settings_on_host)" && rmdir --ignore-fail-on-non-empty /etc/sge; }
  [ ! -e "$(web_settings_in_cell)" ] || quietly as_admin rm "$(web_settings_in_cell)"
}

install_web() {
  need_program sge_webd sge-client
  enter_cell_as_admin
  [ -e "$common/sgewebd" ] || as_admin test -w "$common" ||
    die "$common has no sgewebd, and is read-only here; on the master, run install_qmaster again, which adds it"
  reach_master s
  add_web_script
  choose_slice
  if settings=$(web_settings); then
    echo "$host keeps the settings in $settings."
    "$common/sgewebd" start
  else
    ask_about_web
    write_web_settings
    "$common/sgewebd" start || { remove_web_settings && die "sge_webd did not start. Mend the cause, and run this again"; }
  fi
  start_at_boot webd
  echo "sge_webd runs on $host, as $(web_settings) says. To sign in: qmon"
}

uninstall_web() {
  enter_cell_as_admin
  if ! web_settings >/dev/null && ! is_here webd; then
    echo "$host has no sge_webd, so nothing is changed."
    return
  fi
  quietly "$common/sgewebd" stop
  not_at_boot webd
  remove_web_settings
  echo "sge_webd is stopped, and will not start at boot. The relay stays."
}
