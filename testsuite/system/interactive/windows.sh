# A terminal's size follows the user's; qsub -pty gives a batch job one; qsh starts the configured xterm.
file resize.py <<'END'
#!/usr/bin/python3
import fcntl, os, pty, struct, termios
def size(fd, rows, columns): fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack('HHHH', rows, columns, 0, 0))
def until(text, seen=b''):
    while text not in seen: seen += os.read(fd, 999)
pid, fd = pty.fork()
if pid == 0:
    size(0, 31, 91)
    os.execvp('qrsh', ['qrsh', '-pty', 'y', 'trap "stty size" WINCH; trap "exit 9" INT; stty size; while :; do sleep 0.1; done'])
until(b'31 91')
size(fd, 42, 132)
until(b'42 132')
os.write(fd, b'\3')
exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
END
check 'sizes and control-C arrive' 'alice ./resize.py; (($? == 9))'
check 'a batch job has a terminal' 'alice qsub -sync y -pty y -o log -b y "tty; exit 3"; (($? == 3)) && grep -x "/dev/pts/[0-9]*" log'
file xterm <<'END'
#!/bin/sh
echo "$DISPLAY $*" >~alice/window
END
set_conf xterm "$PWD/xterm"
check 'qsh needs a display' '! alice env DISPLAY=:0 qsh'
alice qsh -display desk:1 -- -fg green >/dev/null 2>&1
await 'test -s window'
check 'qsh starts xterm' 'grep "^desk:1 -display desk:1 -n .* -fg green -e /bin/" window'
