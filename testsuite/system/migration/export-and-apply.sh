# The configuration as files, and another cluster's history.
# shellcheck source=testsuite/migration/site.sh
source "${BASH_SOURCE[0]%/*}/../../migration/site.sh"
PATH=$SGE_ROOT/util/upgrade_modules:$SGE_ROOT/utilbin/lx-amd64:$PATH
same() { save_sge_config.sh -config now && diff -r "$1" now; }

quietly save_sge_config.sh -config plain
configure_site
quietly qconf -aattr queue subordinate_list high.q low.q
quietly save_sge_config.sh -config site
run load_sge_config.sh -delete site
check 'a folder can take everything away' 'bob qconf -Mall plain && same plain'
check 'a dry run changes nothing' 'load_sge_config.sh -n -delete site && same plain'
run load_sge_config.sh -delete site
check 'and bring it back' 'same site'
run load_sge_config.sh -delete site

echo '-- what cannot carry over'
cp -r site odd
set_keys odd/configurations/global reprioritize 1 qmaster_params 'FORBID_APERROR=1,ENABLE_FORCED_QDEL=true'
set_keys odd/projects/apollo acl nobody
set_keys odd/pe/smp slots 7
run load_sge_config.sh -n odd
run load_sge_config.sh odd
check 'nothing has changed' 'same site'
run load_sge_config.sh -force odd
only qmaster_params qconf -sconf
run load_sge_config.sh /srv/home
run alice qconf -Aall site

echo '-- history'
old_record() { echo "all.q:node1:alice:alice:old:$1:sge:0:100:100:20$1:0:0:100$(printf ':0%.0s' {15..31}):NONE:defaultdepartment:NONE:1:0:50:0:0:NONE:0:NONE:0:0:0"; }
old_usage() { printf 'curr_time=%s\tnode_name=/%s\tuser_name=%s\tproject_name=%s\tcpu=%s\tmem=0\tio=0\tltcpu=%s\tltmem=0\tltio=0\n' "$EPOCHSECONDS" "$1$2" "$1" "$2" "$3" "$3"; }
lifetime() { run sge_share_mon -c 1 -f node_name,ltcpu /carol /gemini; }
quietly save_sge_config.sh old
echo 'admin_user none' >old/cell/bootstrap
{ old_record 41 && echo 'cut:short' && old_record 42; } >old/cell/accounting
{ old_usage carol '' 500 && old_usage '' gemini 70; } >old/usage
run load_sge_config.sh old
old_record 43 >>old/cell/accounting
old_usage carol '' 800 >old/usage
run load_sge_config.sh old
"$SGE_ROOT/default/common/sgemaster" restart >/dev/null
lifetime
MASK='/^jobnumber/!d' run qacct -j old
run alice qsub -terse -h -b y true
run qconf -mnextjob 7
quietly save_sge_config.sh own
run load_sge_config.sh own
lifetime
run qconf -mnextjob 0
run alice qconf -mnextjob 900
run alice qconf -Ausage old/usage
run alice qconf -Aacct old/cell/accounting
run qconf -Aacct old/cell/accounting
run qconf -Ausage old/cell/bootstrap

echo '-- only the history'
set_queue slots 9
old_record 44 >>old/cell/accounting
run load_sge_config.sh -history old
only slots qconf -sq all.q
run load_sge_config.sh -history -delete old
run load_sge_config.sh -history own
echo 'ignore_fqdn false' >>old/cell/bootstrap
run load_sge_config.sh old
only slots qconf -sq all.q
