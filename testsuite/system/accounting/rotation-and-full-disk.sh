# No record is lost or doubled by logrotate, by truncation or by a full disk, in any of the three files.
common=$SGE_ROOT/default/common
set_conf reporting_params 'accounting=true reporting=true joblog=true'
finish() { alice qsub -sync y -b y -o /dev/null -j y "$@" &>/dev/null; }
numbers() { qacct "$@" -j | awk '$1 == "jobnumber" { print $2 }' | uniq -c | xargs; }
reported() { zcat -f "$@" | awk -F: '$2 == "acct" && NF == 47 { print $8 }' | uniq -c | xargs; }

sed "s|/opt/sge/default|$SGE_ROOT/default|g; s/su sgeadmin sgeadmin/su root root/" "$SGE_ROOT/util/logrotate.conf" >rotate.conf
finish exit 3
quietly logrotate -f -s state rotate.conf
finish true
quietly logrotate -f -s state rotate.conf
finish true
run numbers "$common"/accounting{.2.gz,.1,}
run reported "$common"/reporting{.2.gz,.1,}
run numbers "$common"/accounting.jsonl{.2.gz,.1,}
: >"$common/accounting"
finish true
run numbers
run head -n 1 "$common/accounting"

# A page for each file, which a job array fills.
mkdir small && mount -t tmpfs -o size=12k none small
for name in accounting accounting.jsonl reporting; do
  echo '#' >small/$name && ln -sf "$PWD/small/$name" "$common/$name"
done
finish -t 1-30 true
run grep -c 'No space left on device; the records stay in the spool' "$SGE_ROOT/default/spool/qmaster/messages"
check 'no half line is left' '[[ -z $(tail -qc 1 small/*) ]]'
kill -KILL "$(qmaster_pid)"
await '! qconf -sh'
start_qmaster
finish true
rm "$common"/{accounting,accounting.jsonl,reporting}
await_accounted 6
await "grep -q :acct:.*:6:sge: $common/reporting"
run numbers small/accounting "$common/accounting"
run numbers small/accounting.jsonl "$common/accounting.jsonl"
run reported small/reporting "$common/reporting"
