# sge_share_mon has true job counts and targets, and from accounting files gives what qmaster does.
share_mon() { "$SGE_ROOT/utilbin/lx-amd64/sge_share_mon" "$@"; }
run share_mon -c 1
add_project ocean
quietly qconf -astnode /default=10,/ocean=30
set_sched halftime 1 usage_weight_list cpu=1,mem=0,io=0
quietly qconf -rattr exechost usage_scaling cpu=1000 node1
file burn.sh <<'END'
#!/bin/sh
i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done
END
for submit in 'alice qsub' 'bob qsub' 'bob qsub -P ocean'; do quietly $submit -sync y -l h=node1 burn.sh; done
# Decay goes on between two calls, and the files have whole seconds.
agrees() {
  paste <(share_mon -c 1 -f node_name,actual_share,usage,ltcpu) <(share_mon -acct "$@" -f node_name,actual_share,usage,ltcpu) |
    awk '{ bad += $1 != $5; for (i = 2; i <= 4; i++) bad += $i <= 0 || ($i / $(i + 4) - 1) ^ 2 > 1e-4 } END { exit bad || NR != 5 }'
}
check "the cell's file agrees with qmaster" agrees
check 'a named one too' "agrees $SGE_ROOT/default/common/accounting"

quietly qconf -clearusage # bob keeps his lifetime sums, and so his row
quietly qmod -d all.q
for submit in 'alice qsub' 'alice qsub' 'carol qsub -P ocean'; do quietly $submit burn.sh; done
run share_mon -tree
run share_mon -fmt json -f node_name,user_name,job_count,long_target_share /default/alice
run share_mon -c1 -xn -d - -f node_name
for words in '-f nosuch' alice '-s %d' '-s %s%s' '-at 01010000' '-tree -h' '-c none' '-acct nosuch'; do
  # shellcheck disable=SC2086
  MASK='s/; there are.*//' run share_mon -c 1 $words
done

# From 2024-01-01 00:00: alice has 1 slot for an hour, bob 2 for the next two, and a job of the project waits.
record() { echo "all.q:node1:lab:$1:job:1:sge:0:1704067200:$((1704067200 + $3)):$((1704067200 + $4)):0:0:1:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:$2:biology:NONE:1:0:$5:0:0:NONE:0:NONE:0:0:0"; }
{ record alice NONE 0 3600 3600 && record bob NONE 3600 10800 14400 && record bob ocean 9000 9100 100; } >history
set_sched halftime 2
await "grep -q ocean $SGE_ROOT/default/common/policy_snapshot"
set_sched halftime 1 # even the last change before a shutdown reaches the snapshot
quietly qconf -km
await '! pgrep -x sge_qmaster'
check 'the live view fails without qmaster' 'share_mon -c 1; (($? == 3))'
run share_mon -acct history -at 202401010200 -tree
run share_mon -acct history -at 202401010200 -since 202401010030 -halftime 0 -x -f node_name,usage,ltcpu
printf 'id=0\nname=Root\ntype=0\nshares=1\nchildnodes=1,2\nid=1\nname=alice\ntype=0\nshares=3\nchildnodes=NONE\nid=2\nname=bob\ntype=0\nshares=1\nchildnodes=NONE\n' >tree
run env -u SGE_ROOT "$SGE_ROOT/utilbin/lx-amd64/sge_share_mon" -acct history -stree tree -halftime 0 -tree
check 'the page has the tree' 'qacct -f history -fmt html | grep "ocean.*% / 60.0%"'
run qacct -f history -q '*@@allhosts'
