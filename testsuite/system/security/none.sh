# security_mode none trusts a client's word, if qmaster's own bootstrap file asks for it.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly on_host node1 "$common/sgerelayd" stop
set_keys "$common/bootstrap" security_mode none
check 'it is not for the client to choose' '! on_host node1 as_user alice qstat 2>said && grep security_mode said'
quietly "$common/sgemaster" restart
check 'qmaster warns of it' 'grep "|W|security_mode is none" "$qmaster_log"'
check 'a host without a relay is served' 'on_host node1 as_user alice qsub -sync y -cwd -o who -j y -b y id -un && [[ $(<who) == alice ]]'
check 'an execd still needs the key' 'wire alice node1 <<<"
connection = connect_tcp()
connection.sendall(frame(HELLO_EXECD, {1: \"node2\"}))
assert answer(connection)[0] == UNREACHABLE"'
for mode in csp ''; do
  set_keys "$common/bootstrap" security_mode "$mode"
  qstat 2>&1 | grep -q security_mode || echo "the mode '$mode' is taken"
done
