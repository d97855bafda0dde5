# A session outlives qmaster and its own program, and belongs to one user.
# needs: python3-drmaa
cp "${BASH_SOURCE[0]%/*}"/{support,restart}.py .
spool=$(awk '$1 == "spooling_params" { print $2 }' "$SGE_ROOT/default/common/bootstrap")
stop() { local pid; pid=$(qmaster_pid); kill "$1" "$pid"; await "! kill -0 $pid"; }
alice /usr/bin/python3 restart.py >said 2>&1 &

await 'test -e kill'
stop -KILL
touch kill.done
await '! pgrep -x sge_shepherd'
start_qmaster

await 'test -e stop'
stop -KILL
start_qmaster
run bob /usr/bin/python3 "$SGE_ROOT/examples/drmaa/rejoin.py" collect "$(<contact)" | tail -n +2
touch stop.done

await 'test -e copy'
stop -TERM
cp -a "$spool" /srv/lab/spool
start_qmaster
touch copy.done
await 'test -e restore'
stop -TERM
rm -r "$spool" && mv /srv/lab/spool "$spool"
start_qmaster
touch restore.done
wait $!
cat said
