# Each type of record in the reporting file has the fields of Grid Engine's, from which the .out file comes.
set_conf reporting_params 'accounting=true reporting=true flush_time=00:00:01 accounting_flush_time=00:00:00 joblog=true sharelog=00:00:01 log_consumables=true'
reporting=$SGE_ROOT/default/common/reporting
add_project genome
add_complex 'lic lic INT <= YES YES 0 0'
quietly qconf -astnode /genome=20
quietly qconf -rattr exechost complex_values lic=5 global
submit alice -b y -P genome -p -5 -l lic=1,h=node1 true
quietly qmod -d all.q@node2
quietly qrsub -a 203001010000 -d 60 -N later -A grant7 -l h=node1
quietly qrdel 1
for type in acct ar_acct sharelog; do await "grep -q :$type: $reporting"; done
first() { grep -m 1 "^[0-9]*:$1" "$reporting" | sed -E 's/[0-9]{10}/T/g'; }
for start in new_job: 'job_log:.*:pending' 'job_log:.*:sent' 'job_log:.*:delivered' 'job_log:.*:finished' \
  'host_consumable:.*lic=1' 'queue_consumable:.*slots=1' 'queue:.*:d' new_ar: ar_attr: ar_log: ar_acct:; do
  first "$start"
done
awk -F: '$2 == "acct" || $2 == "sharelog" { print $2, NF }' "$reporting" | sort -u
