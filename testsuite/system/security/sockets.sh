# Commands talk to no socket that another user has bound, and daemons keep root only where they need it.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
id=$(awk '$1 == "cluster_id" { print $2 }' "$common/bootstrap")
quietly on_host node1 "$common/sgerelayd" stop
wire bob node1 <<END &
listeners = [socket.socket(socket.AF_UNIX) for _ in range(2)]
for listener, daemon in zip(listeners, ('qmaster', 'relayd')):
    listener.bind(b'\0/run/sge/$id/' + daemon.encode())
    listener.listen()
heard = open('/srv/home/bob/heard', 'wb', 0)
while True:
    heard.write(listeners[1].accept()[0].recv(65536))
END
await 'test -e /srv/home/bob/heard'
check 'a command refuses it, and says whose it is' '! on_host node1 as_user alice qsub -b y true 2>said && grep "belongs to user id 2002" said'
check 'it does not keep the relay from starting' 'on_host node1 "$common/sgerelayd" start && on_host node1 as_user alice qstat'
check 'it has heard nothing' '! test -s /srv/home/bob/heard'

quietly "$common/sgemaster" stop
chown -R carol "$SGE_ROOT/default"
set_bootstrap admin_user carol
check 'qmaster and its relay are the admin user for good' '[[ $(ps -o ruser=,euser=,suser= -p "$(qmaster_pid),$(pid_on master relayd)" | xargs) == "carol carol carol carol carol carol" ]]'
check 'a backup works for such a cell' 'installer master -bup BACKUP_DIR=/srv/backup'
add_shadow node1 1
kill_on master qmaster
await '[[ $(acting_master) == node1 ]] && qstat'
check 'and so does a takeover' '[[ -z $(find "$SGE_ROOT"/default/{common,spooldb,spool/qmaster} ! -user carol) ]]'
