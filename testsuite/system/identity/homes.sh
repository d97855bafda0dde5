# qsub and qstat find the files in a user's home wherever the name service keeps it, whoever has to ask for them.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
file .sge_request <<<'-N from_home'
file .sge_qstat <<<'-u bob'
cd /srv/home || exit
reads_both() {
  local job
  job=$(on_host node1 as_user alice env HOME=/tmp qsub -terse -h -b y true) &&
    qstat -j "$job" | grep '^job_name: *from_home$' && [[ -z $(on_host node1 as_user alice env HOME=/tmp qstat) ]]
}
lookup=$SGE_ROOT/utilbin/$SGE_ARCH/sge_lookup
mv "$lookup" "$lookup.away"
check 'from /etc/passwd' reads_both

printf '%s\n' 'passwd: compat' 'group: files' 'hosts: files' >/srv/lab/nsswitch.conf
on_host node1 mount --bind /srv/lab/nsswitch.conf /etc/nsswitch.conf
check 'from the relay' 'await reads_both'
kill_on node1 relayd
check 'with nobody to ask, a static qsub says so' '! out=$(on_host node1 as_user alice qsub -verify -b y true 2>&1) &&
  [[ $out == "qsub: cannot run $lookup: No such file or directory" ]] || [[ $out == *from_home* ]]'
mv "$lookup.away" "$lookup"
check 'without a relay' 'on_host node1 as_user alice qsub -verify -b y true | grep from_home'
on_host node1 sge_relayd
kill -STOP "$(pid_on node1 relayd)"
check 'with one that hangs' 'on_host node1 as_user alice timeout 30 qsub -verify -b y true | grep from_home'
