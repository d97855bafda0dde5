# A job whose shepherd dies is cleaned up, and accounted with the reason.
file job.sh <<'END'
#$ -cwd -j y -o /dev/null
setsid sleep 7777 &
echo "$PPID $TMPDIR" >started
wait
END
alice qsub job.sh >/dev/null
await 'test -s started'
read -r shepherd scratch <started
kill -KILL "$shepherd"
await_gone 1
check 'its detached process is gone' '! pgrep -fx "sleep 7777"'
check 'its TMPDIR is gone' "! on_host node1 test -e $scratch && ! on_host node2 test -e $scratch"
check 'the record says why' 'qacct -j 1 | grep "^end_reason .*shepherd"'
