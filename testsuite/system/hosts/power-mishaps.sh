# Power saving with programs that are missing, slow, or only note their hosts. Only node1 is switched off.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cat >/srv/off <<'END'
#!/bin/sh
if rm /srv/flags/slow 2>/dev/null; then timeout 100 sh -c 'echo $$ >/srv/flags/child; exec sleep 100'; fi
echo "off $*" >>/srv/calls
END
printf '#!/bin/sh\necho "on $*" >>/srv/calls\n[ ! -e /srv/dead ]\n' >/srv/on
printf '#!/bin/sh\nwhile read -r _; do printf "begin\\nnode1:mem_free:1M\\nend\\n"; done\n' >/srv/sensor
chmod 755 /srv/off /srv/sensor
mkdir -m 777 /srv/flags
install -m 666 /dev/null /srv/calls
in_state() { await "qhost -state -h node1 | grep -E ' $1 '"; }
calls() { await "[[ \$(grep -c '^$1' /srv/calls) == $2 ]]"; }
power() { set_conf qmaster_params "POWER_OFF_PROGRAM=/srv/off,POWER_ON_PROGRAM=/srv/on,POWER_EXEMPT=node2,$1"; }
try() { qconf -sconf | joined >global && set_keys global qmaster_params "$1" && run qconf -Mconf global; }

try POWER_EXEMPT=node1,node2
try POWER_EXEMPT=node1:@nosuch
try POWER_ON_RATE=-1

# No host goes off that could not be switched on.
touch /srv/flags/slow
power POWER_IDLE_TIME=1,POWER_OFF_TIME=3
await 'grep "no host is switched off" "$SGE_ROOT/default/spool/qmaster/messages"'
run qhost -state
chmod 755 /srv/on

# A call ends with its qmaster, and the next makes it again.
await '[[ -s /srv/flags/child ]]'
crash_and_restart_qmaster
await '! grep "(sleep) S" "/proc/$(cat /srv/flags/child)/stat"'
calls off 1

# A host that has not gone off is opened for a job, and when the settings are removed.
power POWER_IDLE_TIME=1:0:0,POWER_OFF_TIME=3
quick_job -l h=node1 >/dev/null
await_gone 1
power POWER_IDLE_TIME=1,POWER_OFF_TIME=3
calls off 2
set_conf qmaster_params NONE
await '[[ -z $(qhost -state) ]]'
run cat /srv/calls

# One that may still be going down is called at once, and again. Its last mem_free does not count.
set_conf load_sensor /srv/sensor
await 'qhost -h node1 -F mem_free | grep "=1.000M"'
quick_job -l h=node1 >/dev/null
await_gone 2
: >/srv/calls
power POWER_IDLE_TIME=1,POWER_OFF_TIME=4
calls off 1
kill_on node1 execd
touch /srv/dead
quick_job -l h=node1,mem_free=10M >/dev/null
in_state power-failed
calls off 2
run cat /srv/calls
qstat -why 3 | grep Host
qstat -why -g c | grep closed

# It is tried again when a person asks, and when the settings change.
await 'qmod -c all.q@node1 | grep "tried again"'
in_state power-failed
rm /srv/dead
set_conf load_sensor NONE
power POWER_IDLE_TIME=1:0:0,POWER_OFF_TIME=0
in_state powering-on
on_host node1 sge_execd
await_gone 3
qconf -shistory host | cut -d ' ' -f 3- | grep -E 'failed|powered on' | sort -u
