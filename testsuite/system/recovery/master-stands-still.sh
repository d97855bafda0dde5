# Commands that only read give up on a qmaster that says nothing. A change waits for it.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
hurried() {
  PATH=$SGE_ROOT/unsanitized:$PATH LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) FAKETIME='+0 x400' "$@"
}
kill -STOP "$(qmaster_pid)"
hurried qconf -ao bob >changed 2>&1 &
run hurried qhost
run hurried qconf -sh
run hurried qping -info master "$SGE_QMASTER_PORT" qmaster 1
check 'so does a backup' '! hurried spooltool dump >text 2>said && grep "nothing for 600 s" said && ! test -s text'
kill -CONT "$(qmaster_pid)"
check 'the change is made' 'wait $! && qconf -so | grep -x bob'
await '! ls -d "$SGE_ROOT"/default/spooldb/snapshot*'
