# shellcheck shell=sh
# Where sge_webd's settings for this host are: in the cell, or on the host if it has the cell read-only.

web_settings_in_cell() {
  echo "${common:?}/webd.$("$SGE_ROOT/utilbin/$SGE_ARCH/gethostname" -aname).conf"
}

web_settings_on_host() { echo "/etc/sge/webd.$(sed -n 's/^cluster_id  *//p' "$common/bootstrap").conf"; }

# Fails if there are none.
web_settings() {
  for file in "$(web_settings_on_host)" "$(web_settings_in_cell)"; do
    [ -e "$file" ] && echo "$file" && return
  done
}
