# A task ends while its host's execd is down. The next one for that slot waits, for longer than it would for a busy slot.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
quietly qconf -mattr pe allocation_rule 1 mpi
file job.sh <<'END'
#$ -cwd -j y -o said -S /bin/sh
PATH=$SGE_O_PATH
qrsh -inherit node2 "touch $PWD/first; until [ -e $PWD/release ]; do sleep 0.1; done"
echo "first: $?"
qrsh -inherit node2 true
echo "second: $?"
END
alice qsub -pe mpi 2 -masterq all.q@node1 job.sh >/dev/null
await 'test -e first'
kill_on node2 execd
touch release
await 'grep second: said || pgrep --older 4 -fx "qrsh -inherit node2 true"'
on_host node2 sge_execd
drained
cat said
