# nodes: 4
# Power saving. The programs only note their hosts; the case ends and starts the execds. node3 is exempt by name,
# and node4 as a shadow master.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
printf '#!/bin/sh\necho "$@" | xargs -n 1 echo "${0##*/}" >>/srv/calls\n' >/srv/off
{ cat /srv/off; echo '[ ! -e "/srv/dead.$1" ] || { echo "no answer from the BMC"; exit 1; }'; } >/srv/on
printf '#!/bin/sh\n{ echo "$2"; cat; } >>/srv/mail\n' >/srv/mailer
chmod 755 /srv/on /srv/off /srv/mailer
install -m 666 /dev/null /srv/mail
install -m 666 /dev/null /srv/calls
in_state() { await "qhost -state -h $1 | grep -E ' $2 '"; }
programs=POWER_OFF_PROGRAM=/srv/off,POWER_ON_PROGRAM=/srv/on,POWER_OFF_TIME=0

add_shadow node4 600
kill_on node4 execd && on_host node4 sge_execd # so that it reports at once
check 'hosts cannot be switched off for good' '! set_conf qmaster_params POWER_OFF_PROGRAM=/srv/off'
set_conf mailer /srv/mailer administrator_mail admin max_advance_reservations 1 \
  qmaster_params "$programs,POWER_IDLE_TIME=1,POWER_EXEMPT=login*:node3"
for host in node1 node2; do await "grep $host /srv/calls" && kill_on $host execd && in_state $host off; done
set_conf qmaster_params "$programs,POWER_IDLE_TIME=1:0:0"
quietly qmod -d '*@node3' '*@node4'
crash_and_restart_qmaster
await '! qselect -qs u | grep "node[34]"'
run qhost -state
check 'what describes a host is kept' 'qhost -h node1 | grep -E "node1 +lx-[a-z0-9]+ +[0-9]+"'
check 'a reservation may count on it' 'qrsub -w v -d 60 -l h=node2'

# Neither a held job nor one that no host suits wakes any. The first host fails, so the second is woken.
quick_job -h >/dev/null
quick_job -l arch=sparc >/dev/null
touch /srv/dead.node1
run alice qsub -w e -l 'arch=lx-*,mem_total=1M' -t 1-4 wait.sh
in_state node2 powering-on
await 'grep "on node2" /srv/calls'
run qhost -state -h 'node[12]'
on_host node2 sge_execd
await_state 3 'r r r r'
await '[[ $(grep -c "off node1" /srv/calls) == 2 ]]' # a cloud would charge for it
run sort /srv/calls
await 'grep Reason /srv/mail'
run cat /srv/mail
check 'no host was lost' '! grep "is lost" "$SGE_ROOT/default/spool/qmaster/messages"'
on_host node1 sge_execd
await '[[ -z $(qhost -state -h node1) ]]'

# Without the settings, hosts that are off come back through the program that was set.
rm /srv/dead.node1
: >/srv/calls
set_conf qmaster_params "$programs,POWER_IDLE_TIME=1"
await 'grep node1 /srv/calls' && kill_on node1 execd && in_state node1 off
set_conf qmaster_params NONE
await 'grep "on node1" /srv/calls'
run cat /srv/calls
