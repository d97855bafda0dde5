# The small programs that installation and monitoring scripts call.
PATH=$SGE_ROOT/utilbin/$SGE_ARCH:$PATH
{ grep -v ^hosts: /etc/nsswitch.conf; echo 'hosts: files'; } >/srv/lab/nsswitch.conf
mount --bind /srv/lab/nsswitch.conf /etc/nsswitch.conf
echo '192.0.2.50 gate.example.org gate door' >>/etc/hosts
echo 'portal gate' >"$SGE_ROOT/default/common/host_aliases"
run gethostname -all
run gethostbyname door
run gethostbyname -name door
run gethostbyname -aname door
run gethostbyaddr -all 192.0.2.50
run gethostbyaddr node1
run gethostbyname
MASK='s/": .*/"/' run gethostbyname nonesuch
loadcheck | awk '{ printf "%s ", $1 } END { print "" }'
check 'loadcheck agrees with execd' '[[ $(loadcheck -loadval num_proc) == "num_proc        $(qhost -h node1 | awk "END { print \$3 }")" ]]'
check '-int has no unit' 'loadcheck -int -loadval mem_total | grep -Ex "mem_total +[0-9]+"'
check '-cb lists a core' 'loadcheck -cb | grep -E "socket +0 core +0: +[0-9]"'
run loadcheck -loadval colour
for command in gethostname gethostbyname gethostbyaddr loadcheck qevent qping qsub qstat qconf qacct; do
  "$command" -help | awk 'NR == 1 { print $1, $2, $3 }'
done | uniq -c

file note <<'END'
#!/bin/sh
echo "$@" >>triggered
END
run qevent -trigger JB_START ./note
run qevent -trigger JB_END ./nonesuch
alice qevent -ts -trigger JB_END ./note -trigger JB_TASK_END ./note >events 2>&1 &
await 'test -s qevent.pid'
bob qsub -sync y -terse -t 1-2 -tc 1 -o /dev/null -j y -b y true
bob qsub -h -terse -t 2-6:2 -b y true
bob qdel 2
await 'grep -q "JB_END 2" triggered && [[ $(tail -n 1 events) == *registered=0* ]]'
cat triggered
sed 's/:ECL_TIME=[0-9]*//' events
master=$(qmaster_pid)
kill -KILL "$master"
await "! kill -0 $master"
start_qmaster
await '[[ $(tail -n 2 events) == warning*ECL_STATE* ]]'
bob qsub -terse -o /dev/null -j y -b y true
await 'grep -q "JB_END 3" triggered'
grep warning events
kill "$(<qevent.pid)"
