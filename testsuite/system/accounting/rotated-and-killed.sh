# qmaster is killed just after it has written a record, and the files are rotated away. No record is written again.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
mkdir old
renamed() { mv "$common/$1" "old/$1.$2"; }
truncated() { cp "$common/$1" "old/$1.$2" && : >"$common/$1"; }
packed() { gzip <"$common/$1" >"$common/$1.$2.gz" && rm "$common/$1"; }
for rotate in renamed truncated packed renamed; do
  quietly quick_job -sync y
  kill_on master qmaster
  for name in accounting accounting.jsonl; do $rotate $name $((++round)); done
  start_qmaster
done
quietly quick_job -sync y
quietly "$common/sgemaster" -qmaster stop
numbers() { qacct "$@" -j | awk '$1 == "jobnumber" { print $2 }' | sort -n | xargs; }
check 'the classic files have each once' '[[ $(numbers -f <(zcat -f {old,"$common"}/accounting.[0-9]* "$common/accounting")) == "1 2 3 4 5" ]]'
check 'and so have those of JSON' '[[ $(numbers -f <(zcat -f old/accounting.jsonl* "$common"/accounting.jsonl{.*.gz,})) == "1 2 3 4 5" ]]'
