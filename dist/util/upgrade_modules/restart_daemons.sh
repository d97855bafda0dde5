#!/bin/sh
# usage: restart_daemons.sh [sgemaster] [sgerelayd] [sgeexecd]
#
# After an upgrade: restarts those daemons of this $SGE_ROOT's cells that run on this host. Jobs run on.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)

[ $# -gt 0 ] || set -- sgemaster sgerelayd sgeexecd
for script; do
  case $script in
    sgemaster | sgerelayd | sgeexecd) ;;
    *) sed -n '2,/^set /s/^# \{0,1\}//p' "$0" >&2 && exit 2 ;;
  esac
done

status=0
for common in "$root"/*/common; do
  grep -qs '^cluster_id ' "$common/bootstrap" || continue
  for script; do
    if "$common/$script" status 2>/dev/null | grep -q ' runs, as process'; then "$common/$script" restart || status=1; fi
  done
done
exit $status
