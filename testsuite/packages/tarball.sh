# shellcheck shell=bash disable=SC2016 source-path=SCRIPTDIR
# In a lab cluster that was installed from the older tarball.
# shellcheck source=../lab/verdicts.sh
source "${0%/*}/../lab/verdicts.sh"
# shellcheck source=upgrade.sh
source "${0%/*}/upgrade.sh"

user() { as_user alice bash -c "cd; $1"; }
with_modules() { env -i PATH=/usr/bin:/bin bash -ec "source /usr/share/modules/init/bash; module use /srv/modules; $1"; }

qconf -rattr queue load_thresholds NONE all.q >/dev/null
mkdir /srv/modules && ln -s "$SGE_ROOT/util/resources/modules/sge" /srv/modules
expect 'the module file loads, through a link' 'with_modules "module load sge; qconf -sql"'
expect 'and unloads' 'with_modules "module load sge; module unload sge; ! type qconf && test -z \"\$SGE_ROOT\""'
check_upgrade tarball 'tar -C "$SGE_ROOT" -xzf new/sge-*-bin-*.tar.gz &&
  printf "%s\n" master node1 node2 | xargs -I HOST on_host HOST "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh"'
