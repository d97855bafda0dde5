# shepherd_cmd wraps the shepherd, whatever it does with descriptors, and is the host's fault if it fails.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
write_wait_script
wrapper() { install -m 755 /dev/stdin "/srv/lab/$1"; }
wrapper execs <<'END'
#!/bin/sh
exec 3>>/srv/lab/wrapped 4>&- 5>&- 6>&-
echo "$(id -un) $(sed -n 's/^job_owner=//p' config) $(sed -n 's/^pe_task_id=//p' config)${SECRET:-}" >&3
echo EDITED=yes >>environment
EXPORTED=yes exec "$SGE_ROOT/bin/$("$SGE_ROOT/util/arch")/sge_shepherd" "$@"
END
wrapper waits <<'END'
#!/usr/bin/python3
import os, subprocess, time
subprocess.run(['sge_shepherd'])
time.sleep(0.5)
os.system('grep ^exit_status= usage >>/srv/lab/afterwards')
END
printf '#!/bin/sh\ntouch /srv/lab/hangs.now\nsleep 1000\n' | wrapper hangs
says() { alice qsub -sync y -cwd -j y -o log -v SECRET=mine "$@" -b y 'echo [$EXPORTED$EDITED]' && cat log && rm log; }

set_conf shepherd_cmd /srv/lab/execs
check 'its exports and edits reach the job' 'await "says | grep -Fx [yesyes]"'
check "it runs as root, and gets nothing of the job's" '[[ $(sort -u /srv/lab/wrapped) == "root alice " ]]'
check 'qrsh is wrapped' 'await "alice qrsh -l h=node2 echo \\\$EXPORTED </dev/null | grep -x yes"'
quietly qconf -Ap "$SGE_ROOT/mpi/openmpi.template" && set_queue pe_list openmpi
echo '"$SGE_BINARY_PATH/qrsh" -inherit node2 echo \$EXPORTED' | file parallel.sh
check 'and so is a task' 'alice qsub -sync y -cwd -j y -o task -pe openmpi 8 -masterq all.q@node1 parallel.sh &&
  grep -x yes task && grep "alice 1.node2" /srv/lab/wrapped'

echo 'shepherd_cmd /srv/lab/waits' >node1 && quietly qconf -Mconf node1
check "a host's own counts there" 'await "says -l h=node1 | grep -Fx []" && says -l h=node2 | grep yesyes'
check 'the job is not over before its wrapper' 'grep -x exit_status=0 /srv/lab/afterwards'
kept=$(alice qsub -terse -l h=node1 wait.sh) deleted=$(alice qsub -terse -l h=node1 wait.sh)
await '(($(pgrep -fc "^-?sh .*node1/job_scripts") >= 2))'
kill_on node1 execd && on_host node1 sge_execd
quietly qdel "$deleted"
await_accounted "$deleted"
touch release
await_accounted "$kept"
check 'a new execd takes wrapped jobs over' "qacct -j $kept | grep '^failed  *0' && [[ \$(tail -n 2 /srv/lab/afterwards | xargs) == 'exit_status=137 exit_status=0' ]]"
rm release
job=$(alice qsub -terse -l h=node1 wait.sh)
await "test -s $SGE_ROOT/default/spool/node1/active_jobs/$job.1/job_pid"
kill -KILL "$(<"$SGE_ROOT/default/spool/node1/active_jobs/$job.1/pid")"
await_accounted "$job"
check 'nothing outlives a shepherd that is killed' 'await "! pgrep -r S,R -f job_scripts\|sge_shepherd-\|lab/wait[s]"'

for command in /none /bin/true /srv/lab/hangs; do
  echo "shepherd_cmd $command" >node1 && quietly qconf -Mconf node1
  job=$(alice qsub -terse -l h=node1 wait.sh)
  await 'qselect -qs E | grep node1 || test -e /srv/lab/hangs.now'
  quietly qdel "$job"
  await_accounted "$job" && drained
  qacct -j "$job" | grep -E '^(failed|end_reason)' | head -n 2
  qmod -cq all.q >/dev/null
done
