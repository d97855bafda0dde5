# Waiting jobs, reservations, disabled queues and the dialect come over from another cluster of this product.
PATH=$SGE_ROOT/util/upgrade_modules:$SGE_ROOT/utilbin/lx-amd64:$PATH
load() { MASK='/gid_range|job number|number new/d; s/\(SGE .*\)/(...)/' run load_sge_config.sh "$@"; }
tasks() { SGE_DIALECT=sge qstat -u '*' -g d "$@" | awk 'NR > 2 { print $1 (NF > 8 ? "." $NF : "") }' | sort -V | xargs; }
enqueue() { alice qsub -cwd -o /dev/null -j y "$@" >/dev/null; }
# record JOB TASK NAME
record() { echo "all.q:node1:alice:alice:$3:$1:sge:0:1:$EPOCHSECONDS:$EPOCHSECONDS:0:0:1$(printf ':0%.0s' {15..31}):NONE:defaultdepartment:NONE:1:$2:50:0:0:NONE:0:NONE:0:0:0"; }
file tell.sh <<'END'
#!/bin/sh
printf '%s' "$X" >"x.$JOB_ID"
echo "$JOB_ID" >>order
END
add_project doomed
add_queue off.q initial_state enabled
quietly qmod -d off.q@node1
quietly qrsub -N kept -d 1:0:0 -q all.q@node2 -u alice
quietly qrsub -N clash -d 1:0:0 -q all.q@node2 -u alice
enqueue -b y sleep 1000 # 1
await_state 1 r
quietly qconf -kt scheduler
X=$'a,\n"b"\x01\xff' enqueue -v X -ar 1 tell.sh # 2
enqueue -hold_jid_ok 2 tell.sh                  # 3
enqueue -hold_jid 1 tell.sh                     # 4
enqueue -P doomed tell.sh                       # 5
enqueue -hold_jid 5 tell.sh                     # 6
enqueue -t 1-3 tell.sh                          # 7
enqueue -ar 2 tell.sh                           # 8
enqueue tell.sh                                 # 9
quietly qhold -h s 7.3
quietly save_sge_config.sh old
check 'only its owner reads the folder' '[[ -z $(find old -perm /077) ]]'
sed -i 's/^cluster_id .*/cluster_id another/; $a dialect ocs' old/cell/bootstrap
rm old/projects/doomed old/cell/accounting 2>/dev/null
quietly qdel 1 2 3 4 5 6 7 8
quietly qrdel 1
await '[[ $(tasks) == 9 ]]'
quietly qhold 9
quietly qconf -dprj doomed
quietly qconf -dq off.q
quietly qconf -at scheduler
printf '%s\n' '#!/bin/sh' ". $SGE_ROOT/util/resources/jsv/jsv_include.sh" 'jsv_on_start() { :; }' \
  'jsv_on_verify() { jsv_get_param JOB_ID >>/srv/lab/verified; jsv_accept; }' jsv_main | file jsv.sh
set_conf jsv_url "$PWD/jsv.sh"
set_keys old/configurations/global jsv_url "$PWD/jsv.sh"

load -n old
check 'a dry run changes nothing' '[[ $(tasks) == 9 ]] && ! qrstat -ar 1 && ! grep dialect "$SGE_ROOT/default/common/bootstrap"'
load old
run grep dialect "$SGE_ROOT/default/common/bootstrap"
export SGE_DIALECT=sge
run xargs -a /srv/lab/verified
"$SGE_ROOT/default/common/sgemaster" restart >/dev/null
run qselect -qs d
run tasks -s hs
chmod -R a+rX old
run alice sge_import -jobs old
run alice load_sge_config.sh -release

echo '-- the old cluster has run a task meanwhile'
record 7 1 tell.sh >old/cell/accounting
MASK='/7\.1|earlier/!d' run load_sge_config.sh -history old
load -release
await '[[ $(tasks) == "4 6 7.3 9" ]]'
check 'the rest ran once, in order, with its variables' \
  '[[ $(grep -v 7 order | xargs) == "2 3" && $(grep -c 7 order) == 1 && $(<x.2) == $(printf "a,\n\"b\"\001\377") ]]'
quietly load_sge_config.sh -history old
run tasks

echo '-- a folder that is cut off'
truncate -s -20 old/jobs/all.xml
run sge_import -jobs old

echo '-- other kinds'
rm -r old/jobs
for version in 'UGE 8.6.6' 'GCS 9.1.0beta1 (130126-1240)' 'AGE 2023.1.0 (8.8.0)' 'Slurm 1' 'GE 6.2u5'; do
  echo "$version" >old/version
  load_sge_config.sh old | grep dialect
done
