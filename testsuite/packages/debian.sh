# shellcheck shell=bash disable=SC2016 source-path=SCRIPTDIR
# In a clean guest with systemd, where old/ and new/ have the packages of two releases.
# shellcheck source=../lab/verdicts.sh
source "${0%/*}/../lab/verdicts.sh"
# shellcheck source=upgrade.sh
source "${0%/*}/upgrade.sh"

user() { runuser -l alice -c "$1"; }

expect 'a package needs those below it' '! dpkg -i old/sge-master_*.deb && dpkg -P sge-master'
expect 'the packages of a submit host install' 'dpkg -i old/sge-{common,client}_*.deb'
expect 'the installer names the package that is missing' 'yes "" | /opt/sge/inst_sge -m 2>&1 | grep sge-master'
expect 'the others install' 'dpkg -i old/sge-{master,exec,drmaa}_*.deb && ! dpkg -V sge-{common,client,master,exec,drmaa} | grep .'
expect 'every library is there' '! ldd /opt/sge/{bin,utilbin,lib}/*/* 2>&1 | grep "not found"'
expect 'the master installs, with each default' 'yes "" | /opt/sge/install_qmaster'
expect 'and an execution host' 'yes "" | /opt/sge/install_execd'
expect "root's login shell has the cluster" 'bash -lc "qconf -rattr queue load_thresholds NONE all.q"'
expect "so has tcsh's" 'env -i HOME=/root tcsh -l <<<"qconf -sql" | grep all.q'
expect 'a user runs a job' 'user "qsub -sync y -N hello -b y hostname && grep node-1 hello.o1"'
expect 'the web server installs' 'yes "" | /opt/sge/inst_sge -web && pgrep -ox sge_webd >web.pid'
check_upgrade packages 'dpkg -i new/*.deb'
expect 'the upgrade has restarted it' '! test -e "/proc/$(<web.pid)" && systemctl is-active ocs6444-webd && user "qmon -print"'
expect 'the daemons are still services' \
  'systemctl is-active ocs6444-qmaster && systemctl is-active ocs6444-execd && systemctl is-active ocs6444-relayd'
is_idle() { systemctl start "$1" && [[ $(systemctl is-active "$1") == inactive ]]; }
expect 'without its package, a service does not try to start' 'dpkg -r sge-exec && is_idle ocs6444-execd'
expect 'and its script says why' '{ /opt/sge/default/common/sgeexecd start 2>&1 || echo failed; } | xargs | grep "not installed.* failed"'
expect 'with it, it starts again' \
  'dpkg -i new/sge-exec_*.deb && within "systemctl is-active ocs6444-execd" && user "qsub -sync y -b y true" && ! ls /etc/systemd/system/ocs*.d'
expect 'a login after removal is quiet' 'dpkg -r sge-{common,client,master,exec,drmaa} && ! user true 2>&1 | grep .'
expect 'removal stops the daemons, and leaves the cell' \
  'dpkg -P sge-{common,client,master,exec,drmaa} && ! pgrep -l ^sge_ && [[ $(ls /opt/sge) == default ]] &&
    grep :hello: /opt/sge/default/common/accounting'
expect 'and no service tries to start' 'is_idle ocs6444-qmaster && is_idle ocs6444-execd && is_idle ocs6444-relayd && is_idle ocs6444-webd'
