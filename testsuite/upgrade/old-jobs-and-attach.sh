# A job that the first release started refuses qrsh -attach, gives its output to qlog, and ends as it would have.
# nodes: 1
file job.sh <<'END'
#$ -cwd -j y
echo before
until [ -e release ]; do sleep 0.1; done
echo after
exit 3
END
quietly alice qsub job.sh
await 'test -s job.sh.o1'
tar -C "$NEW_ROOT" -c . | tar -C "$SGE_ROOT" -x --no-overwrite-dir
for host in master node1; do quietly on_host $host "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh"; done
run alice qrsh -attach 1 true
alice qlog -f 1 >followed &
await 'test -s followed'
touch release
wait $!
echo "status $?: $(xargs <followed)"
accounted 1 'failed|exit_status'
