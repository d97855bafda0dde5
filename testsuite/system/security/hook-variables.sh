# A hook of another user gets the daemons' values, and of the owner's variables only those that HOOK_ENV names.
cat >/srv/sge/after <<'END'
#!/bin/sh
{ echo "words=$*"; env; } >/srv/lab/seen
END
install -m 666 /dev/null /srv/lab/seen && chmod 755 /srv/sge/after
file steer.sh <<'END'
printf '%s\n' SGE_ROOT="$HOME" USER=bob QUEUE=other.q PE=forged SITE=late ADDED=1 >>"$SGE_JOB_SPOOL_DIR/environment"
END
set_queue prolog /bin/true
set_queue epilog 'root@$sge_root/after $job_owner $queue [$pe]'
steer() {
  as_user alice env LOGNAME=root qsub -sync y -o /dev/null -j y -v SITE=given,OTHER=1,TMPDIR=/etc,PE=mine "$@" steer.sh
}
saw() { for line; do grep -Fx "$line" /srv/lab/seen || return; done; }

check "the command is the site's" 'steer && saw "words=alice all.q []"'
check 'the values are true' 'saw USER=alice SGE_O_LOGNAME=alice SGE_ROOT=/srv/sge TMPDIR=/tmp/1.1.all.q HOME=/root'
check "nothing is the owner's" '! grep -E "^(SITE|OTHER|ADDED|PE)=" /srv/lab/seen'

set_conf execd_params HOOK_ENV=SITE:ADDED:TMPDIR:PE:ABSENT
check 'HOOK_ENV adds what was submitted' 'steer && saw SITE=given && ! grep -E "^(OTHER|ADDED|ABSENT)=" /srv/lab/seen'
check 'and replaces nothing of ours' 'saw TMPDIR=/tmp/2.1.all.q && ! grep ^PE= /srv/lab/seen'
qconf -sconf | sed 's/^execd_params.*/execd_params HOOK_ENV=LD_*/' >global
check 'it takes no pattern' 'qconf -Mconf global 2>&1 | grep "whole names"'

set_queue epilog '$sge_root/after $job_owner'
check "the owner's own hook has it all, and the site's command" 'steer && saw words=alice OTHER=1 ADDED=1 SITE=late'
