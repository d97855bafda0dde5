# Each column of a report of seeded records agrees with a plain sum, however the files are rotated. Money adds up.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/billing.bash"
export TZ=CET-1CEST,M3.5.0,M10.5.0/3
bills() { python3 -B "${BASH_SOURCE[0]%/*}/bills.py" "$1" 5 900 "${@:2}"; }
add_complex 'gpu gpu INT <= YES YES 0 0' 'vcs vcs INT <= YES JOB 0 0'
await 'grep vcs "$common/policy_snapshot"'
quietly qconf -km
await '! qconf -sh'
bills write "$common"
# compare KEYS FROM UNTIL [HOST]
compare() {
  qacct -ended -report "$1" -columns all,vcs_hours -b "$(date -d "$2" +%Y%m%d%H%M)" -e "$(date -d "$3" +%Y%m%d%H%M)" ${4:+-h $4} -fmt json |
    bills report "$1" "$(date -d "$2" +%s)" "$(date -d "$3" +%s)" ${4:+"$4"}
}
for keys in owner,project,month host month,host project; do echo "$keys: $(compare $keys 2024-01-01 2024-05-01)"; done
echo "a period: $(compare month,owner '2024-03-10 12:30' 2024-04-02)"
echo "one host: $(compare month 2024-03-01 2024-05-01 node2)"

echo '== money'
cents() { qacct -ended -columns cost -fmt csv "$@" | awk -F, 'NR > 1 { gsub(/\./, "", $NF); sum += $NF } END { print sum }'; }
year=$(cents -report -b 202401010000 -e 202501010000)
for keys in day queue,host name,slots; do check "the rows by $keys come to the year" "((year > 0 && $(cents -report $keys) == year))"; done
check 'so do periods that are cut anywhere' '(($(cents -report -e 202403010000) + $(cents -report -b 202403010000 -e 202403171117) +
  $(cents -report day -b 202403171117) == year))'
check 'and filters, which repeat and take lists' '(($(cents -report -P ocean -P NONE) + $(cents -report -P genome -o alice,bob) +
  $(cents -report -P genome -u carol -u dmitri) == year))'
check 'and the text' '(($(qacct -ended -report host -columns cost | awk "/^node/ { gsub(/\./, \"\", \$2); sum += \$2 } END { print sum }") == year))'
run qacct -ended -report project -columns jobs -P ocean -P genome -q low.q -h node1,node2 -state timeout -b 202403010000 -d 7

echo '== rotation'
qacct -ended -report month,project -columns all -fmt csv >whole 2>usual
mkdir named && cp "$common/accounting" named/accounting.1 && gzip <"$common/accounting.jsonl" >named/accounting.jsonl.1.gz
check 'named files find their JSON, however it is compressed, and also if it is named too' \
  '[[ $(cents -report owner named/*.1) == $(cents -report) && $(cents -report owner named/*) == $(cents -report) ]]'
same() { qacct -ended -report month,project -columns all -fmt csv 2>said | cmp - whole; }
(cd "$common" && head -n 300 accounting | gzip >accounting.2.gz && sed -n 301,600p accounting >accounting-20240401 && sed -i 1,600d accounting &&
  head -n 450 accounting.jsonl | gzip >accounting.jsonl.1.gz && sed -i 1,450d accounting.jsonl)
check 'the two kinds were rotated at different times' 'same && cmp said usual'
(cd "$common" && zcat accounting.2.gz | sed -n 100,200p >accounting.1 && gzip <accounting >accounting.old.gz && cp accounting accounting.bak)
check 'a copy counts once' same
run head -n 2 said
rm "$common"/accounting.{1,old.gz,bak}
sed -i '1s/:ocean:/:moved:/; 1s/:genome:/:moved:/; 1s/:NONE:physics/:moved:physics/; 2d' "$common/accounting"
check 'the classic file is the authority' "holds \"r['moved']['jobs'] == 1 and t['jobs'] == 899 and d['judged_records'] == 0 and \
  '1 record of the JSON files is in no classic file' in d['notes'][0]\" -ended -report project"
mv "$common"/accounting-20240401{,.xz}
run qacct -report

echo '== bad rates and options'
rm "$common"/accounting-*
for line in 'slots' 'slots -1' 'slots 1,250' 'slotz 1' 'arch 1' 'cpu 1' 'slots 1 EUR' 'slots 1 from=01/02/2024' 'slots 1 hosts=@nosuch' 'gpu 2'; do
  printf 'gpu 1\n%s\n' "$line" >rates
  qacct -ended -report -rates rates 2>&1
done
printf 'slots 1 queues=all.q,lwo.q\n' >rates
qacct -ended -report -rates rates | tail -n 1
for words in '-report -columns nosuch' '-report -columns nosuch_hours' '-columns jobs' '-statement host -o x' '-statement owner' \
  '-statement owner -o a -o b' '-report -rates nosuch' '-report -u @team'; do
  # shellcheck disable=SC2086
  run qacct $words
done
