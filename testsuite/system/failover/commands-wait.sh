# Commands wait while a shadow takes over, and only then. The takeover is logged and mailed.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '#!/bin/sh\n{ echo "$*"; cat; } >>/srv/lab/sent\n' >/srv/lab/mailer && chmod 755 /srv/lab/mailer
set_conf mailer /srv/lab/mailer administrator_mail boss
fails_unwaiting() { ! timeout 20 "$@" 2>said && grep 'unable to send message' said && ! grep shadow said; }
all_fail() { fails_unwaiting qstat && fails_unwaiting on_host node1 qstat; }
submit alice -h -b y true
submit alice -h -b y true
kill_on master qmaster
check 'without a shadow they fail' all_fail
start_qmaster
add_shadow node2 6
quietly "$common/sgemaster" -qmaster stop
check 'also after a stop that was meant' all_fail
quietly "$common/sgemaster" -qmaster start
await 'test -e "$common/shadow_standby"'
check 'a restart is no takeover' '! grep takeover "$qmaster_log" && ! test -e /srv/lab/sent'
check 'a refusal is no outage' '! on_host node1 timeout 20 setpriv --reuid 4000 qstat 2>said && grep "has no name" said'

cat >drmaa.py <<'END'
import ctypes, sys
sys.exit(ctypes.CDLL(sys.argv[1]).drmaa_init(None, ctypes.create_string_buffer(1024), ctypes.c_size_t(1024)))
END
kill_on master qmaster
alice qsub -terse -h -b y true >beside 2>&1 &
beside=$!
on_host node1 as_user alice script -qec 'qdel 1' /dev/null >afar </dev/null &
afar=$!
on_host node2 as_user alice qstat >listed &
listed=$!
on_host node1 as_user alice python3 drmaa.py "$SGE_ROOT/lib/$SGE_ARCH/libdrmaa.so" &
drmaa=$!
check 'qping does not wait' 'fails_unwaiting qping -info master 6444 qmaster 1'
check 'a command beside the dead master waits, and adds no output' 'wait $beside && [[ $(<beside) == 3 ]]'
check 'one behind a relay says so on a terminal' 'wait $afar && grep "waiting.*shadow" afar && grep "deleted job 1" afar'
check 'one on the shadow host waits' 'wait $listed && grep hqw listed'
check 'DRMAA waits' 'wait $drmaa'
check 'the takeover is logged' 'grep "|node2|W|takeover: .* on node2 .* on master" "$qmaster_log"'
await 'grep "from the one on master" /srv/lab/sent'
run head -n 1 /srv/lab/sent

add_shadow node1 3
old=$(pid_on node2 qmaster)
kill -STOP "$old"
on_host node2 as_user alice qstat >listed &
listed=$!
check 'a change waits out a master that stands still' 'on_host node2 as_user alice qdel 2 && [[ $(queued_jobs) == 3 ]]'
check 'so does a listing' 'wait $listed && grep hqw listed'
kill -KILL "$old"

quietly on_host node2 "$common/sgemaster" -shadowd stop
quietly on_host node1 "$common/sgemaster" -shadowd stop
kill_on node1 qmaster
check 'shadows that are listed but stopped are not waited for' all_fail
