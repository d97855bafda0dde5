# A daemon stops without waiting for its mailer, and the letters that are queued then are still sent.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
cat >/srv/lab/mailer <<'END'
#!/bin/sh
echo >>/srv/lab/begun
while [ -e /srv/lab/hang ]; do sleep 0.1; done
echo "$2" >>/srv/lab/sent
END
chmod 755 /srv/lab/mailer
set_conf mailer /srv/lab/mailer administrator_mail root
touch /srv/lab/hang
quietly alice qsub -t 1-5 -l h=node1 -o /nonexistent/out -b y true
await_accounted 1 5
quietly alice qsub -t 1-5 -l h=node2 -m b -sync y -o /dev/null -j y -b y true
await '(($(wc -l </srv/lab/begun) == 2))'
old=$(pid_on master qmaster) old_execd=$(pid_on node2 execd)
check 'qmaster restarts' 'timeout 40 "$common/sgemaster" restart && has_ended $old && qconf -sh'
check 'so does an execd' 'on_host node2 timeout 40 "$common/sgeexecd" restart && has_ended $old_execd'
await all_hosts_report
check 'nothing is sent yet' '! test -e /srv/lab/sent'
check 'what is left holds no socket or file' 'pgrep -x sge_mail >left && ! sed "s,.*,/proc/&/fd," left | xargs ls -l | grep -e socket: -e /srv -e /run'
rm /srv/lab/hang
await '(($(wc -l </srv/lab/sent) == 10)) && ! pgrep -x -r S,R,D sge_mail'
check 'each letter went once' '(($(sort -u /srv/lab/sent | wc -l) == 10))'
