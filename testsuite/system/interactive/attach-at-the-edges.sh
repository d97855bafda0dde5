# qrsh -attach, -reconnect and qlog beside a site's hooks and ssh, at their limits, and when a terminal or a shepherd goes.
# shellcheck source=testsuite/system/start/steps.bash
source "${BASH_SOURCE[0]%/*}/../start/steps.bash"
exec </dev/null
write_wait_script
hook prolog 'cd /srv/home/alice; echo FROM_HOOK=yes >>$SGE_JOB_SPOOL_DIR/environment; touch prolog; until [ -e go ]; do sleep 0.1; done'
hook wrapper 'exec sge_shepherd'
set_queue prolog /srv/lab/prolog
set_conf shepherd_cmd /srv/lab/wrapper rsh_daemon '/usr/sbin/sshd -i' rsh_command ssh port_range 7100-7100

quietly alice qsub -l h=node1,h_vmem=64M wait.sh
await 'test -e prolog'
alice qrsh -attach 1 -v MINE=too 'echo $FROM_HOOK $MINE' &
touch go
wait $!
check 'a command fails at the limit, and the job goes on' '! alice qrsh -attach 1 python3 -c "\"bytearray(200 << 20)\"" && alice qrsh -attach 1 true'
run alice qrsh -attach 1 -noshell nosuch

echo '-- many at once, and the death of the shepherd'
set_queue prolog NONE
set_conf shepherd_cmd none rsh_daemon builtin rsh_command builtin port_range NONE qmaster_params ijs_reconnect_timeout=300
quietly alice qsub -l h=node2 wait.sh
await_state 2 r
for i in {1..64}; do alice qrsh -attach 2 -noshell sleep 4321 &>/dev/null & done
await '(($(pgrep -cfx "sleep 4321") == 64))'
run alice qrsh -attach 2 true
kill -KILL "$(<"$spool/node2/active_jobs/2.1/pid")"
wait
await '! pgrep -fx "sleep 4321" && ! pgrep -x sge_attached'

echo '-- a terminal that hangs up'
file hangup.py <<'END'
#!/usr/bin/python3
import os, pty, termios
def start(*words):
    pid, fd = pty.fork()
    if pid == 0: os.execvp(words[0], words)
    return pid, fd
def until(text, seen=b''):
    while text not in seen: seen += os.read(fd, 999)
pid, fd = start('qlogin')
until(b'Establishing')
os.write(fd, b'word=kept; echo $((6 * 7))x\n')
until(b'42x')
os.close(fd)
os.waitpid(pid, 0)
pid, fd = start('qlogin', '-reconnect', 'QLOGIN')
os.write(fd, b'echo is $word\n')
until(b'is kept')
print('raw:', not termios.tcgetattr(fd)[3] & termios.ICANON)
os.write(fd, b'exit 8\n')
exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
END
run alice ./hangup.py
touch release
for job in 1 3; do accounted $job 'failed|exit_status|end_reason'; done
