# Huge, slow, unread and endless requests cost their sender, and nobody else.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
check 'a frame above the limit is refused from its header' 'wire bob <<<"
connection = connect()
connection.sendall(header(SUBMIT, 9 << 20))
assert b\"limit of 8 MiB\" in answer(connection)[1]"'
check 'so is a body that makes no sense' 'wire bob <<<"
connection = connect()
connection.sendall(header(SUBMIT, 5) + bytes([0xdd, 255, 255, 255, 255]))
assert b\"malformed\" in answer(connection)[1]"'

set_conf xterm "/$(printf 'x%.0s' {1..900000})"
wire bob >bob.said <<'END' &
import os, select, time
slow = [connect() for _ in range(5)]
for connection in slow:
    connection.sendall(header(SUBMIT, 0, 60 << 20))
print(answer(select.select(slow, [], [])[0][0])[1])
while not os.path.exists('release'):
    time.sleep(0.1)
END
wire carol >carol.said <<'END' &
import os, select, time
deaf = []
while len(deaf) < 500:
    deaf.append(connect())
    deaf[-1].sendall(frame(OBJECT_GET, {1: KIND_CONFIG}) * 50)
    select.select(deaf[-1:], [], [])
    if deaf[-1].recv(4, socket.MSG_PEEK)[3] == UNREACHABLE:
        break
print(answer(deaf[-1])[1][:200])
while not os.path.exists('release'):
    time.sleep(0.1)
END
wire bob <<'END' &
import os
busy = [connect() for _ in range(20)]
while not os.path.exists('release'):
    for connection in busy:
        connection.sendall(frame(QUERY))
    for connection in busy:
        while answer(connection)[0] != DONE:
            pass
END
await 'test -s bob.said -a -s carol.said'
check 'requests on their way are bounded' 'grep "more than 256 MiB of your requests" bob.said'
check 'and so are unread answers' 'grep "more than 64 MiB of qmaster.s answers unread" carol.said'
head -c 2000000 /dev/zero | tr '\0' '#' >large.sh
check 'another user can still submit a large job, and run it' 'alice qsub -sync y -o /dev/null -j y large.sh'
touch release
wait
await 'carol qstat'
