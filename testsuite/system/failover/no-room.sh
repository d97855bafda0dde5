# A takeover that has no room for its copy of the spool is refused, and the master serves on.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
database=$SGE_ROOT/default/spooldb
quietly "$common/sgemaster" stop
small_disk "$database" 100m
quietly "$common/sgemaster" start
submit alice -h -b y true
fill "$database"
# node1, but with the master's mounts
standby() {
  unshare --uts --mount nsenter --target "$(</srv/lab/node1.pid)" --net \
    sh -c 'hostname node1 && mount -t tmpfs tmpfs /run && exec "$@"' sh "$@"
}
check 'it is refused with the cause' '! standby "$common/sgemaster" -migrate &>said && grep "copy of the spool needs" said'
check 'it leaves nothing behind' '! ls -d "$database"/epoch.*'
rm "$database/filler"
run alice qalter -N renamed 1
run acting_master
check 'with room it succeeds' 'standby "$common/sgemaster" -migrate'
run acting_master
await 'qstat -u alice | grep renamed'
