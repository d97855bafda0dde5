#!/bin/sh
# usage: restart_daemons.sh [sgemaster] [sgerelayd] [sgeexecd] [sgewebd]
#
# After an upgrade: restarts those daemons of this $SGE_ROOT's cells that run on this host. Jobs run on.
# On the master it then lists the hooks that get only some of a job's variables.
set -eu
export SGE_DIALECT=sge # the output of commands is read here
root=$(cd "$(dirname "$0")/../.." && pwd)

[ $# -gt 0 ] || set -- sgemaster sgerelayd sgeexecd sgewebd
for script; do
  case $script in
    sgemaster | sgerelayd | sgeexecd | sgewebd) ;;
    *) sed -n '2,/^set /s/^# \{0,1\}//p' "$0" >&2 && exit 2 ;;
  esac
done

# shellcheck source=dist/util/upgrade_modules/hooks.sh
. "$root/util/upgrade_modules/hooks.sh"

status=0
for common in "$root"/*/common; do
  grep -qs '^cluster_id ' "$common/bootstrap" || continue
  for script; do
    "$common/$script" status 2>/dev/null | grep -q ' runs, as process' || continue
    "$common/$script" restart || status=1
    # shellcheck source=/dev/null
    [ "$script" != sgemaster ] || (. "$common/settings.sh" && tell_of_hooks '') || :
  done
done
exit $status
