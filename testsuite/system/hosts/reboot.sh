# qmod -reboot. Here a reboot is the end of the host's execd, and the case starts the next one.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
cat >/srv/reboot.sh <<'END'
#!/bin/sh
[ ! -e /srv/broken ] || { echo 'Failed to talk to init'; exit 1; }
echo "$(hostname) $(id -un) $SGE_REBOOT_REASON" >>/srv/calls
END
printf '#!/bin/sh\n{ echo "$2"; cat; } >>/srv/mail\n' >/srv/mailer
chmod 755 /srv/reboot.sh /srv/mailer
install -m 666 /dev/null /srv/mail
in_state() { await "qhost -state -h $1 | grep -E ' $2'"; }
come_back() { kill_on "$1" execd && on_host "$1" sge_execd; }

run qmod -reboot node1
set_conf execd_params REBOOT_PROGRAM=/srv/reboot.sh mailer /srv/mailer administrator_mail admin
run bob qmod -reboot node1
run qmod -reboot node9 'x*'
alice qsub -l h=node1 wait.sh >/dev/null
await_state 1 r
add_queue other.q initial_state enabled
quietly qmod -d other.q@node2
run qmod -reboot @allhosts -reason 'new kernel' -max 1
await 'grep node2 /srv/calls'
run qhost -state
run qmod -reboot node2 'node[2]'
run qmod -cancel_reboot node2
run qmod -e all.q@node1

# A connection that is made anew is no reboot, and brings no second one.
touch release
await_gone 1
crash_and_restart_qmaster
await all_hosts_report
quick_job >/dev/null
run qhost -state
come_back node2
await 'grep node1 /srv/calls'
await_gone 2
come_back node1
await '! qhost -state | grep reboot'
run cat /srv/calls
run queue_states

# With -rolling the other host works on. One that fails holds up the rest.
quietly qmod -e '*'
set_conf execd_params REBOOT_PROGRAM=/srv/reboot.sh,REBOOT_TIMEOUT=1
run qmod -reboot 'node*' -max 1 -rolling
in_state node1 reboot-failed
considered
run qhost -state
await 'grep Reason /srv/mail'
run cat /srv/mail
touch /srv/broken
set_conf execd_params REBOOT_PROGRAM=/srv/reboot.sh
come_back node1
in_state node2 reboot-failed
run qhost -state
run qmod -cancel_reboot '*'
run qhost -state

# A new execd is no reboot while the program runs.
printf '#!/bin/sh\ntouch /srv/begun\nwhile [ ! -e /srv/ended ]; do sleep 0.1; done\n' >/srv/reboot.sh
quietly qmod -reboot node1
await '[[ -e /srv/begun ]]'
come_back node1
quick_job -l h=node1 >/dev/null
considered
sleep 2 # two of qmaster's ticks
run qhost -state
qstat -why -g c | grep closed
touch /srv/ended
await '[[ -z $(qhost -state) ]]'
