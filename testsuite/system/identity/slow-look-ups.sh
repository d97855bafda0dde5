# One user's look-up that hangs holds up nobody else, equal ones are made once, and a failure is not remembered.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cc -shared -fPIC -o /srv/lab/libnss_lab.so.2 "$testsuite/system/identity/nss_lab.c"
printf '%s\n' 'passwd: files' 'group: files lab' 'hosts: files' >/srv/lab/nsswitch.conf
mount --bind /srv/lab/nsswitch.conf /etc/nsswitch.conf
kill_on master qmaster
LD_LIBRARY_PATH=/srv/lab start_qmaster
descriptors() { find "/proc/$(qmaster_pid)/fd" -lname 'socket:*' | wc -l; }
await all_hosts_report
before=$(descriptors)
touch /srv/lab/hang
waiting=()
for _ in 1 2 3 4 5; do
  setpriv --reuid alice --regid alice --groups 3000 qsub -h -b y true >/dev/null &
  waiting+=($!)
done
await '(($(descriptors) >= before + 5)) && grep -x 3000 /srv/lab/asked'
check 'others are served meanwhile' 'bob timeout 30 qsub -h -b y true && carol timeout 30 qstat && [[ $(queued_jobs) == 1 ]]'
rm /srv/lab/hang
wait "${waiting[@]}"
run queued_jobs
run grep -cx 3000 /srv/lab/asked
run setpriv --reuid alice --regid 3001 --clear-groups qsub -h -b y true
echo 'late:x:3001:' >>/srv/lab/group
run setpriv --reuid alice --regid 3001 --clear-groups qsub -h -b y true
detail 7 group
