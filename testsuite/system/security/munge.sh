# Under security_mode munge, a real munged vouches for the users of a host that has no relay.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
start_munged() {
  on_host "$1" sh -ec "mkdir -p /run/munge; munged --force --key-file=/srv/lab/$2 --log-file=/run/munge/log \
    --pid-file=/run/munge/pid --seed-file=/run/munge/seed"
} 2>/dev/null
for key in ours theirs; do (umask 077 && head -c 128 /dev/urandom >/srv/lab/$key); done
for host in node1 node2; do quietly on_host $host "$common/sgerelayd" stop; done
start_munged master ours && start_munged node1 ours && start_munged node2 theirs
check 'by default such a host is not served' '! on_host node1 as_user alice qstat 2>said && grep "no sge_relayd" said'
set_bootstrap security_mode munge
afar() { on_host node1 as_user "$@"; }
check 'a job runs as the user whom MUNGE names' 'afar alice env USER=root qsub -sync y -cwd -o who -j y -b y id -un && [[ $(<who) == alice ]]'
quietly qconf -au @lab members
set_queue user_lists members
check 'their groups count' 'afar bob qsub -w v -b y true && ! afar carol qsub -w v -b y true'
check 'they are no manager' '! afar alice qconf -am alice && afar root qconf -ao carol'
check 'another MUNGE key is refused' '! on_host node2 as_user alice qstat 2>said && grep "MUNGE: Invalid credential" said'
check 'a host cannot pass for another' '! on_host node1 unshare --uts sh -c "hostname node2; as_user alice qstat" 2>said && grep "not an address of host" said'
greet() { wire alice node1 <<<"
import subprocess
credential = subprocess.run(['munge'], input=b'$1' + bytes(33) + b'node1', capture_output=True).stdout.decode()
for _ in range(2):
    connection = connect_tcp()
    connection.sendall(frame(HELLO_GUEST, {1: credential}))
    print(answer(connection))"; }
check 'a credential counts once' 'greet sge-guest-1 | tail -n 1 | grep -i replayed'
check 'one for another program does not count' 'greet another-use | head -n 1 | grep "made for something else"'
check 'nor does a bare claim' 'wire alice node1 <<<"
connection = connect_tcp()
connection.sendall(frame(HELLO_GUEST, {2: {3: \"root\", 4: \"root\", 5: \"master\"}}))
assert answer(connection)[0] == UNREACHABLE"'
await '(($(pgrep -c -r S,R -x sge_relayd) == 1))'
