# A backup of a busy cluster brings back a cell that was lost whole, and starts no running job again.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_counted_script
add_project ocean
alice qsub -l h=node1 counted.sh >/dev/null
alice qsub -l h=node2 counted.sh >/dev/null
alice qsub -h -P ocean -v 'A=a b%#' -S /bin/sh -cwd -o held.out -j y <<<'echo "$A"' >/dev/null
await '(($(wc -l <starts) == 2))'
submit_many() { until [[ -e enough ]]; do bob qsub -terse -h -b y true; done; }
submit_many >acknowledged &
await '(($(wc -l <acknowledged) >= 10))'
cp acknowledged before
check 'the backup is made' 'installer master -bup BACKUP_DIR=/srv/backup'
touch enough release.1
wait
await_gone 1
check 'only its owner can read it' '[[ $(stat -c %a /srv/backup/*) == 600 ]]'
check 'no snapshot is left' '! ls -d "$SGE_ROOT"/default/spooldb/snapshot*'
check 'a running master is not replaced' '! installer master -rst BACKUP_DIR=/srv/backup 2>said && grep "qmaster runs" said'
quietly "$common/sgemaster" stop
rm -r "$common" "$SGE_ROOT"/default/{spooldb,spool/qmaster}
check 'it is restored' 'installer master -rst BACKUP_DIR=/srv/backup && "$common/sgemaster" start'
check 'what was acknowledged before it is there' '[[ $(queued_jobs) == *"2 3 $(xargs <before)"* ]] && qconf -sprj ocean'
await_gone 1
check 'the job that has ended since is not started again' '(($(wc -l <starts) == 2))'
touch release
quietly qrls 3
await_gone 2
await_gone 3
check 'the job that ran throughout ends well' 'qacct -j 2 | grep "^failed *0"'
check 'the held job has its script and variables' '[[ $(<held.out) == "a b%#" ]]'
quietly "$common/sgemaster" stop
truncate -s 0 "$common"/{bootstrap,cluster_key}
check 'emptied files come back' 'installer master -rst BACKUP_DIR=/srv/backup && "$common/sgemaster" start && qconf -sh'
run installer master -rst BACKUP_DIR=/srv/home
