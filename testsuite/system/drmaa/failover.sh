# A session on another host follows qmaster to a shadow, which also has what was not reaped.
# shellcheck source=testsuite/lab/faults.sh
# needs: python3-drmaa
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cp "${BASH_SOURCE[0]%/*}"/{support,failover}.py .
add_shadow node1 600
on_host node2 as_user alice /usr/bin/python3 failover.py >said 2>&1 &
await 'test -e up && test -e contact'
check 'another host takes over' 'on_host node1 "$common/sgemaster" -migrate'
touch release
wait $!
cat said
on_host node1 as_user alice "$SGE_ROOT/examples/drmaa/rejoin.py" collect "$(<contact)"
