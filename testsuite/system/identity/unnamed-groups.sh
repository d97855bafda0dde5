# A group that has no name is never taken for "not a member": it counts by its number, or the job is refused or waits.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cp /srv/lab/group /srv/lab/group.whole
forget() { grep -v "^$1:" /srv/lab/group.whole >/srv/lab/group; }
remember() { cat /srv/lab/group.whole >/srv/lab/group; }
# with GROUPS QSUB_ARGUMENT...: through node1's relay
with() { on_host node1 setpriv --reuid alice --regid alice --groups "$1" qsub -terse -cwd -o /dev/null -j y "${@:2}"; }
probe() { await_gone "$(carol qsub -terse -p -1023 -o /dev/null -j y -b y true)"; }
quota() { printf '{\nname few\nenabled true\nlimit users %s to slots=0\n}\n' "$1" >quota && quietly qconf -Arqs quota; }

echo '--- a list that is made after the job, while its group is unknown'
forget lab
early=$(with 2000 -h -b y touch early)
quietly qconf -au @lab labs
add_queue lab.q user_lists labs
set_queue xuser_lists labs
quietly qrls "$early"
probe
check 'the job waits' '[[ $(states $early) == qw ]]'
check 'the group is logged' 'grep "|W|.*group \"lab\"" "$qmaster_log"'
run with 2000 -q all.q -b y true
check 'so is a job for the queue of the group refused' '! with 2000 -q lab.q -b y true 2>said && grep "cannot tell" said'
set_conf xuser_lists labs
check 'the list of the cluster says why' '! with 2000 -b y true 2>said && grep "not allowed.*cannot tell" said'
set_conf xuser_lists none
crash_and_restart_qmaster
probe
check 'it waits after a restart too' '[[ $(states $early) == qw ]]'
check 'and says for what' 'qstat -why $early >said && grep "waits for the name service" said && ! grep never said'
remember
accounted "$early" qname

echo '--- a group whose number qmaster has learnt'
forget lab
barred=$(with 2000 -q all.q -b y true)
check 'its queue is open' 'with 2000 -sync y -q lab.q -b y true'
check 'the other is not' '[[ $(states $barred) == qw ]]'
check 'another nameless group is not taken for it' 'with 4000 -sync y -q all.q -b y true'
quota @labs
check 'its quota holds' '! with 2000 -w v -q lab.q -b y true && with 4000 -w v -b y true'
quietly qconf -drqs few
quietly qdel "$barred"
forget alice
quietly qconf -au @alice labs
accounted "$(on_host node1 setpriv --reuid 2001 --regid 2001 --groups 2000 qsub -terse -o /dev/null -j y -b y true)" 'qname|group'
remember
quietly qconf -du @alice labs

echo '--- a userset with a group that nobody knows'
quietly qconf -au @gone stale
check 'while unused, it stops nobody' 'with 4000 -sync y -b y true'
quota '@st*'
check 'in a quota, it stops a nameless group' '! with 4000 -b y true 2>said && grep "userset \"stale\".*\"gone\"" said'
check 'but not the others' 'carol qsub -sync y -o /dev/null -j y -b y true'
file nested.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null
until [ -e release ]; do sleep 0.2; done
. "$SGE_ROOT/default/common/settings.sh"
qsub -h -b y true
END
nested=$(alice qsub -terse -l h=node1 nested.sh)
await_state "$nested" r
mkdir local && echo 'gid_range 30000-30100' >local/node1 && quietly qconf -Mconf local/node1
restart_nodes
touch release
echo "nor a job's own group, though gid_range has changed"
accounted "$nested" exit_status
