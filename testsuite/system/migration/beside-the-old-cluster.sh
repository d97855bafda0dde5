# A load keeps clear of the old cluster's groups and job numbers.
PATH=$SGE_ROOT/util/upgrade_modules:$PATH
ranges() { for name in global $(qconf -sconfl); do echo "$name $(qconf -sconf "$name" | sed -n 's/^gid_range *//p')"; done; }
load() { MASK='/gid_range|number/!d' run load_sge_config.sh "$@"; }
# record JOB DAY
record() { echo "all.q:node1:alice:alice:old:$1:sge:0:$(($2 * 86400)):1:2:0:0:1$(printf ':0%.0s' {15..31}):NONE:defaultdepartment:NONE:1:0:50:0:0:NONE:0:NONE:0:0:0"; }
quietly save_sge_config.sh old
echo 'SGE 8.1.9' >old/version
echo 'admin_user none' >old/cell/bootstrap
echo 4321 >old/jobseqnum
rm old/configurations/node2
set_keys old/configurations/global gid_range 20000-20100,22500-22599
set_keys old/configurations/node1 gid_range 21000-21999
echo 'gid_range 21000-21999' >old/configurations/node3
echo 'mailer /bin/true' >old/configurations/node4
echo 'in_the_way:x:23100:' >>/srv/lab/group

echo '-- a dry run'
load -n old
ranges
echo '-- the load'
load old
ranges
check 'a job has one of the new groups' 'alice qsub -sync y -cwd -o groups -l h=node1 -b y id -G && grep -w 25000 groups'
echo '-- again, with a range that the site has chosen'
set_conf gid_range 40000-40100
load old
ranges

echo '-- a busy cluster gets more room'
{ record 10 100 && record 2000000 920 && record 5000000 1000; } >old/cell/accounting
echo 5000010 >old/jobseqnum
load -history old
echo '-- one that is about to wrap around leaves the low numbers'
echo 2147000000 >old/jobseqnum
load -history old
run alice qsub -terse -h -b y true

echo "-- the cluster's own folder is loaded as it is"
quietly save_sge_config.sh own
set_conf gid_range 41000-41100
load own
ranges | grep global
