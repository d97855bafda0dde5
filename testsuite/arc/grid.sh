# shellcheck shell=bash disable=SC2016,SC2034,SC2164 # a case: see lab/case.sh
# A real A-REX on the master publishes the GPUs to a stock arcinfo, and runs, accounts and cancels jobs from arcsub.

# ARC and all that it writes exist only in this cluster's mounts.
mkdir /run/{upper,work,arc-tmp} && chmod 1777 /run/arc-tmp
mount -t overlay overlay -o "lowerdir=/usr:$ARC_UNPACKED/usr,upperdir=/run/upper,workdir=/run/work" /usr || exit
mount -t tmpfs tmpfs /var/log && mount -t tmpfs tmpfs /var/spool || exit
arc=/srv/arc
export ARC_CONFIG=$arc/arc.conf X509_CERT_DIR=$arc/trusted TMPDIR=/run/arc-tmp
export X509_USER_CERT=$arc/alice.pem X509_USER_KEY=$arc/alice.key X509_USER_PROXY=$PWD/proxy
mkdir -p $arc/{trusted,control,sessions}

# certify NAME OPENSSL_OPTION...
certify() {
  quietly openssl req -x509 -newkey rsa:2048 -nodes -subj "/O=Lab/CN=$1" -keyout "$arc/$1.key" -out "$arc/$1.pem" "${@:2}"
  chmod 400 "$arc/$1.key"
}
certify ca
for name in master alice; do certify $name -CA $arc/ca.pem -CAkey $arc/ca.key -addext basicConstraints=CA:FALSE; done
cp $arc/ca.pem "$arc/trusted/$(openssl x509 -hash -noout -in $arc/ca.pem).0"
chown alice $arc/alice.*
cat >"$ARC_CONFIG" <<END
[common]
hostname = master
x509_host_key = $arc/master.key
x509_host_cert = $arc/master.pem
x509_cert_dir = $arc/trusted
[authgroup:lab]
subject = /O=Lab/CN=alice
[mapping]
map_to_user = lab alice:alice
[lrms]
lrms = sge
sge_root = $SGE_ROOT
sge_bin_path = $(dirname "$(command -v qsub)")
[arex]
controldir = $arc/control
sessiondir = $arc/sessions
tmpdir = $TMPDIR
wakeupperiod = 2
[arex/ws]
[arex/ws/jobs]
allowaccess = lab
[infosys]
[infosys/glue2]
[infosys/cluster]
[queue:all.q]
END

add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'gpu_model gpu_model CSTRING == YES NO NONE 0'
quietly qconf -mattr exechost complex_values 'gpu=2(k0[gpu_model=k80] k1[gpu_model=k80])' node1
quietly qconf -mattr exechost complex_values 'gpu=3(k0[gpu_model=k80] a1[gpu_model=a100-40] a2[gpu_model=a100-40])' node2

quietly /usr/lib/arc/arcconfig-parser --config "$ARC_CONFIG" --runconfig $arc/full.conf --save
# published XPATH: from a run of the information provider.
published() { /usr/share/arc/CEinfo.pl --config $arc/full.conf 2>/dev/null | xmllint --xpath "$1" -; }
manager='//*[local-name()="ComputingManager"]'
summary="concat($manager/*[local-name()='TotalLogicalCPUs'] > 0, ' ', count($manager/*[local-name()='GeneralResources']))"
addon() { quietly "$SGE_ROOT/arc/arc_addon" "$1"; }
files() { find /usr/share/arc -type f -printf '%m ' -exec md5sum {} \; | sort; }

echo '-- the information provider: as it is, with the add-on, and without it again'
files >before
published "$summary"
addon install && addon install
published "$summary"
published "$manager/*[local-name()='GeneralResources']/*"
addon remove
check 'nothing is left' 'files | cmp - before'

echo '-- the service'
addon install
quietly arcctl -c "$ARC_CONFIG" rte enable ENV/GPU
quietly openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out $arc/control/dhparam.pem # or ARC makes some
for part in arex-ws arex; do
  quietly env -u SGE_ROOT PATH=/usr/sbin:/usr/bin:/sbin:/bin /usr/share/arc/arc-$part-start
done
quietly alice arcproxy
service=https://master:443/arex
await "alice arcinfo -l -c $service | grep GRES"
alice arcinfo -l -c $service | grep -oE '(GRES|ENV)/.*' | sort -u

# grid_job SHELL_TEXT RTE_ARGUMENTS
grid_job() {
  alice arcsub -C $service -T emies -Q NONE -e "&(executable=\"/bin/sh\")(arguments=\"-c\" \"$1\")(stdout=\"out\")(queue=\"all.q\")
    (walltime=\"10\")(memory=\"500\")(runtimeenvironment=\"ENV/GPU\" $2)" | sed -n 's/^Job submitted with jobid: //p'
}
# arcstat lags by minutes, so this reads A-REX's own files.
control() { cat "$arc/control/job.${1##*/}.$2"; }
await_finished() { await "test -e $arc/control/finished/job.${1##*/}.status"; }

granted=$(grid_job 'printenv HOSTNAME SGE_HGR_gpu CUDA_VISIBLE_DEVICES' '"2" "a100*"')
await_accounted 1
cat "$arc/sessions/${granted##*/}/out"

sleeper=$(grid_job 'sleep 999' '')
await_state 2 r
qstat -j 2 | grep -o 'gpu=[0-9][0-9]*'
quietly alice arckill -k "$sleeper"
await_gone 2

for arguments in '"0"' '"two"' '"1" "k80,h=node1"' '"1" "k80 -q other.q"'; do
  refused=$(grid_job true "$arguments")
  await_finished "$refused"
  echo "$arguments: $(control "$refused" errors | grep ^ENV/GPU)"
done

echo '-- the scan finds the record'
await_finished "$granted"
control "$granted" diag | grep -E '^(nodename|exitcode|failed)='
