# The key is replaced under a running job. A host that missed it is shut out.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
alice qsub -sync y -l h=node1 counted.sh >waited 2>&1 &
await 'test -s starts'
old=$(<"$common/cluster_key")
quietly installer master -add-key
quietly "$common/sgemaster" restart
check 'the old key still counts' 'on_host node1 qstat && on_host node2 qstat'
for script in sgerelayd sgeexecd; do quietly on_host node1 "$common/$script" restart; done
check 'and so does the new one' 'on_host node1 qstat'
quietly installer master -drop-old-keys
check 'only a new, private key is left' '[[ $(stat -c %a:%s "$common/cluster_key") == 600:65 && $(<"$common/cluster_key") != "$old" ]]'
check 'a host with the old one is refused' '! on_host node2 qstat 2>said && grep cluster_key said'
touch release
check 'the job ends well' 'wait $! && (($(wc -l <starts) == 1))'
