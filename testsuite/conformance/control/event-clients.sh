# nodes: 1
# qconf -secl numbers the clients that wait for news from 11, and -kec ends their wait.
cat >session.c <<'END'
#include <drmaa.h>
#include <unistd.h>
int main(void) { char why[1024]; return drmaa_init(0, why, sizeof why) || pause(); }
END
cc -o session session.c -I"$SGE_ROOT/include" -L"$SGE_ROOT/lib/lx-amd64" -Wl,-rpath,"$SGE_ROOT/lib/lx-amd64" -ldrmaa
client() { "${@:2}" >/dev/null 2>&1 & await "qconf -secl | grep '^ *$1 '"; }
client 11 alice qsub -sync y -h -b y true
waiter=$!
client 12 alice ./session
client 13 alice qevent -ts
await_state 1 hqw
alice qrsh -now n -hold_jid 1 true >/dev/null 2>&1 &
await_state 2 hqw
client 14 on_host node1 as_user bob qsub -sync y -h -b y true
run bob qconf -secl
for ids in 11 all 99; do run bob qconf -kec $ids; done
run alice qconf -kec 11
wait $waiter || echo 'the wait failed'
await '! qconf -secl | grep "^ *11 "'
client 11 carol qsub -sync y -h -b y true
run qconf -secl
run qconf -kec 1
for id in 11 12 13 14; do run qconf -kec $id; done
await '! qconf -secl | grep ID'
run qconf -secl
jobs_now
