# inst_sge -web and -uweb: bad answers, a certificate, an older cell, a read-only one, and the other daemons beside it.
# needs: curl openssl
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
MASK='s/process [0-9]+/process N/; s/webd\.[0-9a-f]{16}\./webd.ID./'
# answers HOST URL: to a token.
answers() { on_host "$1" curl -fsS --cacert cert.pem -H "Authorization: Bearer $(<token)" "$2/api/v1/session"; }
alice qmon -token >token
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node1 -addext subjectAltName=DNS:node1 \
  -out cert.pem -keyout 'the key.pem' 2>/dev/null
tls=(WEB_LISTEN=0.0.0.0:8443 "WEB_CERT=$PWD/cert.pem" "WEB_KEY='$PWD/the key.pem'" WEB_URL=https://node1:8443)

echo '-- bad answers leave nothing behind'
run on_host node1 "$common/sgewebd" start
for answer in WEB_LISTEN=9464 WEB_LISTEN=0.0.0.0:9464 WEB_CERT=/nowhere WEB_KEY=/etc/hosts WEB_URL=https://grid/sge WEB_USER=nemo; do
  run installer node1 -web "$answer"
done
check 'nor does a key that is none' '! installer node1 -web "${tls[@]}" WEB_KEY=/etc/hosts 2>said && grep /etc/hosts said'
run installer node1 -uweb

echo '-- with a certificate, in a cell that lacks the script'
rm "$common/sgewebd"
run installer node1 -web "${tls[@]}"
check 'another host is served' 'answers master https://node1:8443'
check 'by nobody' '[[ $(ps -o user= -p "$(pid_on node1 webd)") == nobody ]]'
check 'qmon knows the address' 'alice qmon -print | grep ^https://node1:8443/'
first=$(pid_on node1 webd)
run installer node1 -web WEB_LISTEN=127.0.0.1:1
check 'a second run changes nothing' '[[ $(pid_on node1 webd) == "$first" ]]'
run on_host node1 as_user alice "$common/sgewebd" status
run on_host node1 as_user alice "$common/sgewebd" restart
echo 'WEB_PORT=1' >>"$common/webd.node1.conf"
run on_host node1 "$common/sgewebd" restart
sed -i '/WEB_PORT/d; s/8443/8444/; s/$/\r/' "$common/webd.node1.conf"
check 'an upgrade restarts it, with edited settings' \
  'on_host node1 "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh" sgewebd && answers master https://node1:8444'
check 'a backup has them' 'installer master -bup && tar -tf "$SGE_ROOT"/backup/*.tar.gz common/webd.node1.conf'

echo '-- it outlasts the other daemons'
quietly installer node1 -ux
run installer node1 -urelay
check 'it still reaches qmaster' 'answers master https://node1:8444'
run installer node1 -uweb
check 'it has gone, and the relay has not' '! answers master https://node1:8444 && ! ls "$common"/webd.* && on_host node1 qstat'

echo '-- typed answers, and an init script, on a host that has the cell read-only'
on_host node2 sh -ec "mkdir /tmp/etc /tmp/work; cp /etc/passwd /etc/group /etc/hosts /tmp/etc
  mount -t overlay -o lowerdir=/etc,upperdir=/tmp/etc,workdir=/tmp/work overlay /etc; mount --bind -o ro $common $common" || exit
rm "$common/sgewebd"
run installer node2 -web
quietly installer master -m
check 'it installs' 'yes "" | on_host node2 "$SGE_ROOT/inst_sge" -web && answers node2 http://127.0.0.1:9464'
check 'the init script restarts it' 'on_host node2 /etc/init.d/sgewebd.p6444 restart && answers node2 http://127.0.0.1:9464'
run on_host node2 find /etc/sge /etc/init.d -name '*webd*'
quietly installer node2 -uweb
run on_host node2 find /etc -name '*webd*' -o -name sge
