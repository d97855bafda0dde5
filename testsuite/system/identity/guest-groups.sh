# Under security_mode munge, a user is not let in without a group that the master's host cannot look up at present.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
(umask 077 && head -c 128 /dev/urandom >/srv/lab/key)
for host in master node1; do
  quietly on_host $host sh -ec "mkdir -p /run/munge; munged --force --key-file=/srv/lab/key --log-file=/run/munge/log \
    --pid-file=/run/munge/pid --seed-file=/run/munge/seed"
done
quietly on_host node1 "$common/sgerelayd" stop
set_bootstrap security_mode munge
quietly qconf -au @lab labs
set_queue xuser_lists labs
afar() { on_host node1 setpriv --reuid "$1" --regid "$1" --groups "$2" qsub -w v -b y true; }
check 'a nameless group of their host does no harm' 'afar carol 4000'
cp /srv/lab/group /srv/lab/group.whole
grep -v '^lab:' /srv/lab/group.whole >/srv/lab/group
check 'a member is turned away' '! afar alice 2000 2>said && grep "does not know a group of the userset \"labs\"" said'
cat /srv/lab/group.whole >/srv/lab/group
check 'and then barred' '! afar alice 2000 2>said && grep "no suitable queues" said'
check 'saying that one has a group does not count' 'afar carol 2000'
