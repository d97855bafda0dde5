# What a shepherd's result says of each failure: the stage, whose fault it is, and whether the job has started.
# nodes: 1
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/steps.bash"
set_conf execd_params KEEP_ACTIVE=true
# verdict LABEL QSUB_ARGUMENT...
verdict() {
  local job
  job=$(alice qsub -terse -o /dev/null -j y "${@:2}")
  await "test -s $spool/node1/active_jobs/$job.1/launch.done"
  qdel "$job" >/dev/null 2>&1
  drained
  printf '%s: ' "$1"
  python3 "${BASH_SOURCE[0]%/*}/verdict.py" "$spool/node1/active_jobs/$job.1/result"
  qmod -cq '*' >/dev/null 2>&1
}
# with_hook KIND LABEL SHELL_TEXT [QSUB_ARGUMENT...]
with_hook() {
  hook hook "$3"
  set_queue "$1" /srv/lab/hook
  if (($# > 3)); then verdict "$2" "${@:4}"; else verdict "$2" -b y true; fi
  set_queue "$1" NONE
}
# with_queue KEY VALUE LABEL
with_queue() {
  local before
  before=$(qconf -sq all.q | awk -v key="$1" '$1 == key { print $2 }')
  set_queue "$1" "$2" && verdict "$3" -b y true
  set_queue "$1" "$before"
}
for n in $(seq 30); do echo "#\$ -v V$n=$(head -c 100000 /dev/zero | tr '\0' x)"; done | file large.sh
echo true | file job.sh

verdict 'no directory' -wd /none -b y true
verdict 'no input file' -i /none -b y true
verdict 'no shell' -S /none job.sh
verdict 'a tiny address space' -l h_vmem=1K -b y true
verdict 'a job exits 99' -b y 'sleep 0.2; exit 99'
verdict 'a job exits 100' -b y exit 100
with_hook prolog 'large variables and a prolog' true large.sh
with_hook prolog 'no directory and a prolog' true -wd /none -b y true
for status in 1 99 100; do with_hook prolog "a prolog exits $status" "exit $status"; done
with_hook prolog "the owner's prolog is killed" 'kill -KILL $$'
with_hook epilog "the owner's epilog is killed" 'kill -KILL $$'
with_hook epilog 'an epilog exits 1' 'exit 1'
hook remover 'rm "$JOB_SCRIPT"'
set_queue prolog root@/srv/lab/remover && verdict 'the script is removed' job.sh && set_queue prolog NONE
with_queue prolog /none 'a prolog is missing'
printf '#!/bin/sh\r\n' | file crlf
with_queue prolog "$PWD/crlf" 'so is its interpreter'
with_queue prolog 'nobody-known@/bin/true' 'so is its user'
with_queue prolog '/srv/lab/$job_name' 'the job chooses one that is missing'
with_queue starter_method /none 'a starter is missing'
with_queue tmpdir /none 'no parent for TMPDIR'

mkdir /srv/lab/pam && printf '%s required pam_deny.so\n' account session >/srv/lab/pam/sge
on_host node1 mount --bind /srv/lab/pam /etc/pam.d
set_conf execd_params KEEP_ACTIVE=true,USE_PAM=true
verdict 'PAM refuses' -b y true
grep -v '^alice:' /etc/passwd >/srv/lab/passwd.short
on_host node1 mount --bind /srv/lab/passwd.short /etc/passwd
verdict 'the owner is unknown' -b y true
