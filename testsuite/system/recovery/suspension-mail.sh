# A new execd neither repeats the letter about a suspension nor drops the one about its end.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
file mailer <<'END'
#!/bin/sh
echo "$2" >>/srv/home/alice/letters
END
install -m 666 /dev/null letters
set_conf mailer "$PWD/mailer"
write_counted_script
alice qsub -N a -m se -q all.q@node1 counted.sh >/dev/null
await 'test -s starts'
stop_execd() { quietly qconf -ke node1 && await "has_ended $(pid_on node1 execd)"; }
quietly qmod -sj 1
await 'grep Suspended letters'
stop_execd
on_host node1 sge_execd
stop_execd
quietly qmod -f -usj 1
on_host node1 sge_execd
touch release
await 'grep Complete letters && grep Continued letters'
run sort letters
