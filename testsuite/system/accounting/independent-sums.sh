# Totals and reports of seeded random files agree with plain sums, whatever the format and the way in.
records() { python3 "${BASH_SOURCE[0]%/*}/records.py" "$@"; }
for form in classic univa json; do records write 3 4000 $form >$form; done
gzip -k classic
head -n 2500 classic | gzip >early.gz
tail -n +2501 json >late
sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' classic >windows
for options in '' '-o' '-h -q -P' '-g -D -pe -slots -A'; do
  # shellcheck disable=SC2086
  echo "totals $options: $(qacct -f classic $options | records totals 3 4000 $options)"
done
all=(-o -P -slots -b 202403010000)
qacct -f classic "${all[@]}" >totals
qacct -f classic -t 1 -j 'step[12]' -o eve -fmt json >listed
for way in '-f univa' '-f json' '-f windows' '-f classic.gz' '-f - <classic' '-f - <classic.gz' '-f <(cat json)' \
  '-f early.gz -f late' 'early.gz late'; do
  check "$way" "qacct $way \"\${all[@]}\" |& cmp - totals && qacct $way -t 1 -j 'step[12]' -o eve -fmt json |& cmp - listed"
done

export TZ=CET-1CEST,M3.5.0,M10.5.0/3
for keys in owner day,project month,queue,pe host,account group,department,name; do
  echo "report $keys: $(qacct -f classic -report $keys -fmt json | records report 3 4000 $keys)"
done
period=("$(date -d '2024-03-10 12:30' +%s)" "$(date -d 2024-04-02 +%s)")
for form in classic json; do
  echo "a period of $form: $(qacct -f $form -report day,owner -b 202403101230 -e 202404020000 -fmt json |
    records report 3 4000 day,owner "${period[@]}")"
done
