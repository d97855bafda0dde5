# shellcheck shell=bash disable=SC2016
# A cluster of one host, from what is in /opt/sge. It has a network of its own.

# check_cluster LABEL
check_cluster() {
  useradd -m alice 2>/dev/null
  expect "$1 installs a cluster, which runs a job" 'unshare --net --uts bash -ec "$(declare -f run_a_job); run_a_job"'
}

run_a_job() {
  ip link set lo up && ip address add 192.0.2.1/24 dev lo
  hostname head && echo '192.0.2.1 head' >>/etc/hosts
  echo SCHEDD_CONF=2 >/tmp/answers
  /opt/sge/install_qmaster -auto /tmp/answers
  /opt/sge/install_execd -auto /tmp/answers
  # shellcheck source=/dev/null
  source /opt/sge/default/common/settings.sh
  qconf -rattr queue load_thresholds NONE all.q
  cd ~alice || return
  timeout 120 runuser -u alice -- qsub -sync y -N hello -binding linear:1 -b y 'echo $HOSTNAME $SGE_BINDING'
  grep '^head 0' hello.o1
  timeout 120 runuser -u alice -- qrsh -now n id -un | grep -x alice
  qacct -j 1 | grep '^exit_status  *0'
  /opt/sge/inst_sge -bup -auto /tmp/answers
}
