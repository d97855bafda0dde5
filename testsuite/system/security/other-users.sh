# One user cannot act on another's job, join its streams, or configure the cluster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
quietly qconf -rattr pe control_slaves TRUE mpi
alice qsub -pe mpi 2 -l h=node1 -v TOKEN=sesame wait.sh >/dev/null
alice qsub -h wait.sh >/dev/null
await_state 1 r
for host in master node2; do
  for command in 'qdel 1' 'qdel -f 1' 'qdel -u alice' 'qalter -N mine 2' 'qrls 2' 'qhold 1' 'qmod -sj 1' 'qmod -rj 1' 'qresub 2' \
    'qmod -d all.q' 'qconf -am bob' 'qconf -ao bob' 'qconf -ah elsewhere' 'qconf -rattr queue prolog root@/bin/true all.q' \
    'qconf -dq all.q' 'qconf -km' 'qconf -ke node1' 'qconf -cq all.q' 'qalter -p 100 2'; do
    on_host $host as_user bob env USER=root LOGNAME=root $command >/dev/null 2>&1 && echo "bob may: $command"
  done
done
check 'nothing has changed' '[[ $(jobs_now | xargs) == "1 wait.sh alice r 2 wait.sh alice hqw" && $(qconf -sm) == root ]]'
inherit() { on_host node1 as_user "$1" env JOB_ID=1 SGE_TASK_ID=undefined qrsh -inherit -nostdin node1 id -un; }
check 'qrsh -inherit serves the owner alone' '! inherit bob && [[ $(inherit alice) == alice ]]'

# A stranger gets to the port of a qrsh job before qrsh does.
quietly qmod -d all.q@node2
as_user alice qrsh -now n -l h=node2 'cat; echo secret' <<<input >output 2>&1 &
await_state 3 qw
pkill -STOP -x qrsh
quietly qmod -e all.q@node2
await 'on_host node2 ss -Hltn | grep .'
port=$(on_host node2 ss -Hltn | awk '{ sub(/.*:/, "", $4); print $4 }')
wire bob >heard <<END
connection = socket.create_connection(('node2', $port))
connection.sendall(bytes(range(256)) * 4)
try:
    while data := connection.recv(65536):
        print(data)
except OSError:
    pass
END
pkill -CONT -x qrsh
check 'a stranger neither hears nor takes a stream' 'wait $! && [[ $(xargs <output) == "input secret" ]] && test -s heard && ! grep secret heard'
check 'no file of the cell shows a script or a variable to others' '! bob grep -rlsaE "sesame|release\.\\\$JOB_ID" "$SGE_ROOT/default" | grep .'
check 'others can write to nothing in the cell' '[[ -z $(bob find "$SGE_ROOT" /run/sge -writable ! -type l ! -type s 2>/dev/null) ]]'
check 'nor read the key or the spool' '! bob cat "$common/cluster_key" && ! bob ls "$SGE_ROOT/default/spooldb"'
relay=$(pid_on node1 relayd)
check 'the relay is not root, and its user cannot read its memory' '[[ $(ps -o user= -p "$relay") == nobody ]] && ! setpriv --reuid nobody --regid 65534 --clear-groups head -c1 "/proc/$relay/maps"'
