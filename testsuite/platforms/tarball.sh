# shellcheck shell=bash disable=SC2016 source-path=SCRIPTDIR
# In a bare system, where release/ has the tarball.
# shellcheck source=../lab/verdicts.sh
source "${0%/*}/../lab/verdicts.sh"
# shellcheck source=cluster.sh
source "${0%/*}/cluster.sh"

expect 'there is no compiler, and none of the libraries' '! command -v cc gcc && ! ldconfig -p | grep -E "libevent|libhwloc|libjansson"'
mkdir -p /opt/sge && tar -C /opt/sge -xzf release/sge-*-bin-*.tar.gz
expect 'every program loads' '! ldd -r /opt/sge/{bin,utilbin,lib}/*/* 2>&1 | grep -E "not found|undefined"'
apt-get -qq install -y --no-install-recommends iproute2 &>/dev/null # for the test's own network
check_cluster 'the tarball'
