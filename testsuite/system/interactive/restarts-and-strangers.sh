# A session outlives every daemon, is unreadable on the network, and cannot be taken by who lacks its key.
set_conf port_range 7100-7101
file hold.sh <<'END'
#!/bin/sh
touch ~alice/in-prolog
until [ -e ~alice/go ]; do sleep 0.1; done
END
set_queue prolog "$PWD/hold.sh"
mkfifo input
on_host node2 as_user alice qrsh -l h=node1 'cat; exit 4' <input >output &
session=$!
exec 3>input
await 'test -e in-prolog'
python3 - <<'END' &
import os, socket, time
silent = [socket.create_connection(('node1', 7100)) for _ in range(8)]
noisy = socket.create_connection(('node1', 7100))
noisy.sendall(os.urandom(5000))
open('go', 'w').close()
time.sleep(1000)
END
on_host node1 python3 - <<'END' 3>&- &
import socket
tap = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3))
with open('/srv/home/alice/tapped', 'wb', 0) as seen:
    while True:
        packet = tap.recv(70000)
        if (7100).to_bytes(2, 'big') in (packet[34:36], packet[36:38]):
            seen.write(packet)
END
await 'test -e tapped'
echo confidential >&3
await 'grep confidential output'
check 'the port is from port_range, and nothing is in the clear' 'test -s tapped && ! grep confidential tapped'
kill %2
pkill -KILL -x 'sge_(qmaster|execd|relayd)'
echo alone >&3
await 'grep alone output'
exec 3>&-
wait $session
status=$?
check 'it ends well without any daemon' "(($status == 4))"
start_qmaster
on_host node1 sge_execd
await_accounted 1
check 'and is accounted later' 'qacct -j 1 | grep "^exit_status  4"'
