# A daemon with another key gets nowhere, and a key that others can read is not used.
cp -a "$SGE_ROOT/default" "$SGE_ROOT/copy"
sed -i 's/^cluster_id .*/cluster_id copy/' "$SGE_ROOT/copy/common/bootstrap"
od -An -vN32 -tx1 /dev/urandom | tr -d ' \n' >"$SGE_ROOT/copy/common/cluster_key"
in_copy() { on_host node1 env SGE_CELL=copy "$@"; }
chmod 644 "$SGE_ROOT/copy/common/cluster_key"
check 'a readable key is refused' '! in_copy sge_relayd 2>said && grep cluster_key said'
chmod 600 "$SGE_ROOT/copy/common/cluster_key"
check 'the relay starts with a private key' 'in_copy sge_relayd'
check 'its clients are turned away' '! in_copy qconf -sh 2>said && grep qmaster said'
check 'the real ones are served' 'on_host node1 qconf -sh'
check "qmaster's log says where they came from" 'await "grep -E \"dropped a connection from -@192\.0\.2\.[0-9]+:\" $SGE_ROOT/default/spool/qmaster/messages"'
