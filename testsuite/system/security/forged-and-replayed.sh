# Without the key nothing counts: not a claim to be root or an execd, not a recording, and not a changed byte.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
claim() { wire alice node1; }
check 'plain frames on the port get no answer' 'claim <<<"
connection = connect_tcp()
connection.sendall(frame(HELLO_CLIENT, {3: \"root\", 4: \"root\", 5: \"master\"}) + frame(QUERY))
assert answer(connection)[0] not in (DONE, NOTE)"'
for place in 'qmaster master' 'relayd node1'; do
  wire alice ${place#* } <<END
for hello in frame(HELLO_CLIENT, {3: 'root', 4: 'root', 5: 'master'}), frame(HELLO_EXECD, {1: 'node2'}):
    connection = connect('${place% *}')
    connection.sendall(hello)
    kind, text = answer(connection)
    assert kind == UNREACHABLE and b'out of place' in text, text
END
done >said 2>&1
check 'a client cannot introduce itself anew' '! test -s said'

# node1's relay is led through a tap on its own host.
cat >tap.py <<'END'
import os, select, socket
listener = socket.create_server(('127.0.0.1', 7444))
open('listening', 'w').close()
while True:
    relay, master, record = listener.accept()[0], socket.create_connection(('master', 6444)), b''
    try:
        while True:
            ready = select.select([relay, master], [], [])[0][0]
            data = ready.recv(1 << 20)
            if not data:
                break
            if ready is relay and len(record + data) > 5000 and os.path.exists('tamper'):
                data = data[:-30] + bytes([data[-30] ^ 1]) + data[-29:]
                os.rename('tamper', 'tampered')
            if ready is relay:
                record += data
                open('record', 'wb').write(record)
            (master if ready is relay else relay).sendall(data)
    except OSError:
        pass
    relay.close(), master.close()
END
on_host node1 python3 tap.py &
await 'test -e listening'
on_host node1 nft 'table ip tap { chain o { type nat hook output priority 0; skuid != 0 tcp dport 6444 redirect to :7444; }; }' ||
  echo 'no redirection'
on_host node1 as_user alice qsub -h -N secret_name -b y true >/dev/null
check 'the recording shows nothing' 'test -s record && ! grep -qa "secret_name\|alice" record'
wire root node1 <<'END'
connection = connect_tcp()
connection.sendall(open('record', 'rb').read())
try:
    while connection.recv(65536):
        pass
except OSError:
    pass
END
check 'playing it again makes no job' '[[ $(queued_jobs) == 1 ]]'
touch tamper
on_host node1 as_user alice qsub -h -ac "text=$(printf 'x%.0s' {1..9000})" -b y true >/dev/null
check 'a changed byte ends the connection, and qsub sends the job again' 'test -e tampered && [[ $(queued_jobs) == "1 2" ]] && qstat -j 2 | grep -qE "text=x{9000}$"'
