# shellcheck shell=bash disable=SC2016 source-path=SCRIPTDIR
# In a bare system, where release/ has the RPMs. Its rpm knows nothing of what dpkg has installed.
# shellcheck source=../lab/verdicts.sh
source "${0%/*}/../lab/verdicts.sh"
# shellcheck source=cluster.sh
source "${0%/*}/cluster.sh"

apt-get -qq install -y --no-install-recommends iproute2 procps rpm &>/dev/null
expect 'the RPMs install, with their scripts' 'rpm -i --nodeps release/*."$(uname -m)".rpm'
check_cluster 'the RPMs'
expect 'removal stops the daemons, and leaves the cell' \
  'rpm -e --nodeps sge-{common,client,master,exec,drmaa} && ! pgrep -l "^sge_(q|e|r)" && [[ $(echo /opt/sge/*) == "/opt/sge/backup /opt/sge/default" ]]'

rm -rf /opt/sge
expect 'the source RPM builds' \
  'rpm -i release/*.src.rpm && tar -C /tmp -xf ~/rpmbuild/SOURCES/sge-*.tar.gz && (cd /tmp/sge-[0-9]* && . scripts/packages.sh &&
    need_compiler) && rpmbuild -bb --nodeps ~/rpmbuild/SPECS/sge.spec && rpm -i --nodeps ~/rpmbuild/RPMS/*/*.rpm'
check_cluster 'what it built'

apt-get -qq install -y --no-install-recommends dnf &>/dev/null
rm /etc/debian_version
expect 'elsewhere, aimk asks dnf for what the spec builds with' \
  'diff <(rpm -qp --requires release/*.src.rpm | awk "!/^rpmlib/ { print \$1 }" | sort) \
    <(runuser -u alice /tmp/sge-[0-9]*/aimk 2>&1 | sed -n "s/^ *dnf install -y \([^#]*\).*/\1/p" | xargs -n 1 | sort)'
