# Periodic checkpoints by signal, and a move when the execution daemon shuts down.
printf '%s\n' 'ckpt_name signalled' 'interface transparent' {ckpt,migr,restart,clean}'_command NONE' 'ckpt_dir /tmp' \
  'signal SIGUSR2' 'when sm' >ckpt
quietly qconf -Ackpt ckpt
set_queue ckpt_list signalled && set_queue min_cpu_interval 00:00:01 && set_queue notify 00:00:01
file job.sh <<'END'
#$ -cwd -j y -o /dev/null -S /bin/sh
trap 'echo saved >>trace' USR2
echo "$HOSTNAME $RESTARTED" >>trace
while [ $RESTARTED = 0 ]; do sleep 0.1; done
END
alice qsub -ckpt signalled -soft -l h=node1 job.sh >/dev/null
await '(($(grep -c saved trace) >= 2))'
qconf -ke node1 >/dev/null 2>&1
await 'pgrep -c -x sge_execd | grep -x 1 && ! pgrep sge_shepherd'
qmod -d all.q@node1 >/dev/null
on_host node1 sge_execd
drained
check 'it went on elsewhere' '[[ $(grep -v saved trace | xargs) == "node1 0 node2 2" ]]'
