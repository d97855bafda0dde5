# A job whose host is gone is accounted with what that last reported, also by a later qmaster.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
file busy.sh <<'END'
timeout 2 sh -c 'while :; do :; done'
sleep 1000
END
alice qsub -l h=node1 -o /dev/null -j y -S /bin/sh busy.sh >/dev/null
await 'qstat -j 1 | grep "^usage.* mem=0*\.0*[1-9]"'
kill_on node1 execd
await 'qselect -qs u | grep node1'
crash_and_restart_qmaster
quietly qdel -f 1
check 'its CPU time and memory are in the record' 'awk -F: "\$6 == 1 && \$37 > 0 && \$43 > 0" "$common/accounting" | grep .'
