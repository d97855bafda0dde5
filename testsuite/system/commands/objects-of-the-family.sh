# Whole objects of Univa and of Open Cluster Scheduler load, outlast a restart, and are shown as those products do.
export SGE_SINGLE_LINE=1
samples=${BASH_SOURCE[0]%/*}/../../fixtures/objects
shows=('-sconf' '-ssconf' '-sq moved.q' '-sp moved' '-se node1' '-sc' '-sce slots')
loads=(-Mconf -Msconf -Mq -Mp -Me -Mc -Mce)
# shellcheck disable=SC2086 # an option, and its argument
show() { qconf $1 | grep -v '^load_values\|^processors *[0-9]\|^#global\|^$'; }
everything() { for option in "${shows[@]}"; do show "$option"; done; }
# as_given OPTION FILE
as_given() { diff <(show "$1") <(grep -v '^load_values\|^processors *[0-9]' "$2"); }
round_trip() {
  everything >before
  for i in "${!shows[@]}"; do
    SGE_DIALECT=$1 show "${shows[i]}" >global && SGE_DIALECT=$1 qconf "${loads[i]}" global || return
  done
  everything | diff before -
}
# take_over DIALECT: prints the warnings.
take_over() {
  cp "$samples/$1"/* .
  { qconf -Mc complexes && qconf -Mp pe && qconf -Mq queue && qconf -Me host && qconf -Mconf global &&
    qconf -Msconf scheduler; } >said 2>&1 || cat said
  grep '^warning' said | grep -v ' aapre '
  quietly "$SGE_ROOT/default/common/sgemaster" restart
  for pair in '-sconf global' '-ssconf scheduler' '-sq moved.q queue' '-sp moved pe' '-se node1 host'; do
    SGE_DIALECT=$1 check "$1 shows its ${pair##* } as given" "as_given '${pair% *}' $samples/$1/${pair##* }"
  done
  for dialect in sge ocs uge; do check "what $dialect shows of that loads, and changes nothing" "round_trip $dialect"; done
}
echo 'pe_name moved' >pe && quietly qconf -Ap pe
add_queue moved.q

echo '-- a new cluster'
for dialect in ocs uge; do check "what $dialect shows loads, and changes nothing" "round_trip $dialect"; done
SGE_DIALECT=uge only 'processors|jc_list|rerun.*|d_rt' qconf -sq all.q@node1
SGE_DIALECT=uge only '#name|slots' qconf -sc
SGE_DIALECT=ocs run qconf -sp smp
set_queue processors 0-3
SGE_DIALECT=uge only processors qconf -sq all.q

echo '-- Open Cluster Scheduler'
take_over ocs
SGE_DIALECT=uge only '.*_formula|queue_sort_method|weight_queue_(host_sort|seqno)|usage_weight_list' qconf -ssconf
SGE_DIALECT=uge set_sched weight_queue_seqno 0.5 maxujobs 3
only 'load_formula|queue_sort_method' qconf -ssconf

echo '-- Univa'
for columns in 9 10; do
  awk -v count=$columns '{ NF = count } 1' "$samples/uge/complexes" >complexes
  check "complexes with $columns columns load" 'qconf -Mc complexes'
done
take_over uge
SGE_DIALECT=uge only '#name|arch|m_mem_total|display_win_gui' qconf -sc
only '.*_formula' qconf -ssconf
qconf -ssconf >now
for change in 'load_formula cpu' 'queue_sort_method seqno' 'host_sort_formula nosuch' 'backfilling MAYBE' 'weight_queue_seqno -1'; do
  cp now scheduler && set_keys scheduler "${change% *}" "${change#* }" && run qconf -Msconf scheduler
done
run qconf -mattr queue rerun_limit often moved.q
run qconf -mattr queue rerun_limit_action PANIC moved.q

echo '-- where Open Cluster Scheduler is stricter or wordier'
add_user ann && add_user ben
quietly qconf -astnode /ann=1
printf 'name x\nshortcut x\ntype INT\nrelop <=\nrequestable YES\nconsumable NO\ndefault 1\n' >entry
SGE_DIALECT=ocs run qconf -Ace entry
SGE_DIALECT=ocs run qconf -astnode /ann/ben=1
check 'the default dialect takes a user above another' 'qconf -astnode /ann/ben=1'
run qconf -aattr queue qtype 'INTERACTIVE BATCH' all.q
printf 'security_params certificate_lifetime=120\nreader_threads 4\n' >>"$SGE_ROOT/default/common/bootstrap"
set_keys "$SGE_ROOT/default/common/bootstrap" security_mode tls
check 'the keys of its bootstrap file are taken' 'qconf -sh'
