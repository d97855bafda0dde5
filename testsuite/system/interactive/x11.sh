# qrsh -X and qlogin -X: real clients reach a real X server that wants its cookie, which never leaves the user's host.
# needs: xvfb xauth x11-utils
exec </dev/null
cookie=00112233445566778899aabbccddeeff
alice xauth -q add :71 . $cookie 2>/dev/null
cp .Xauthority before
Xvfb :71 -auth before -screen 0 1234x567x24 -nolisten unix -listen local &>/dev/null &
server=$!
export DISPLAY=:71
x() { alice env DISPLAY=:71 "$@"; }
await 'x xdpyinfo'

run alice env -u DISPLAY qrsh -X true
run alice env DISPLAY=desk qlogin -X
run x qrsh -l h=node1 -X -V 'echo $DISPLAY $XAUTHORITY; xdpyinfo | grep -o "1234x567 pixels"'
check 'qlogin forwards too' 'echo "xdpyinfo | grep dimensions; exit" | x qlogin -X | grep 1234x567'
check 'without -X there is no display' '! x qrsh xdpyinfo'
file image.py <<'END'
#!/usr/bin/python3
# Asks for a picture of the screen on four connections, and reads the last one first.
import os, socket, struct
cookie = open(os.environ['XAUTHORITY'], 'rb').read()[-16:]
def ask():
    line = socket.create_connection(('localhost', 6010)).makefile('rwb')
    line.write(struct.pack('<cxHHHHxx20s16s', b'l', 11, 0, 18, 16, b'MIT-MAGIC-COOKIE-1', cookie))
    line.flush()
    setup = line.read(4 * struct.unpack('<6xH', line.read(8))[0])
    vendor, formats = struct.unpack_from('<H3xB', setup, 16)
    root = struct.unpack_from('<I', setup, 32 + (vendor + 3) // 4 * 4 + 8 * formats)[0]
    line.write(struct.pack('<BBHIhhHHI', 73, 2, 5, root, 0, 0, 1234, 567, 0xffffffff))
    line.flush()
    return line
print(*(len(line.read(4 * struct.unpack('<4xI24x', line.read(32))[0])) / 1234 / 567 for line in [ask() for _ in range(4)][::-1]))
END
run x qrsh -X -cwd ./image.py

write_wait_script
x qrsh -X -l h=node1 -cwd 'xauth list >theirs; ./wait.sh' &
await 'test -s theirs'
check 'the job has a cookie of its own' "grep MIT-MAGIC-COOKIE-1 theirs && ! grep $cookie theirs"
check 'the port is on loopback alone' '[[ $(on_host node1 ss -Hltn "sport = 6010" | grep -cvE " (127.0.0.1|\[::1\]):6010 ") == 0 ]] && on_host node1 ss -Hltn | grep 127.0.0.1:6010'
check 'a client without the cookie is refused' '! on_host node1 as_user bob xdpyinfo -display localhost:10'
check 'and one with another' 'on_host node1 as_user bob xauth add unix:10 . $cookie && ! on_host node1 as_user bob xdpyinfo -display localhost:10'
run x qrsh -X -attach 5 'echo $DISPLAY; xdpyinfo | grep -o "1234x567 pixels"'
touch release
wait $!
check 'the own file is as it was' 'cmp before .Xauthority'
kill $server
wait $server
check 'a server that has gone is named' '! x qrsh -X xdpyinfo 2>errors && grep "cannot reach the X server of display :71" errors'
