# qmaster indexes a file that a site brings along; users read that index, and it survives rotation and damage.
records() { python3 "${BASH_SOURCE[0]%/*}/records.py" "$@"; }
common=$SGE_ROOT/default/common
records write 4 20000 classic | sed '7s/:/;/; 15000s/:/;/' >brought
cp brought "$common/new" && mv "$common/new" "$common/accounting"
await "[[ -e $common/accounting.index/0+32 ]]"
same() {
  local options
  for options in '-j 77' '-j 19999' '-j 999999' '-o -b 202403010000 -d 2' '-o -e 202402200000 -E' '-report -b 202403100000 -d 1'; do
    # shellcheck disable=SC2086
    cmp <("$@" $options 2>&1) <(qacct -noindex $options 2>&1) || return
  done
}
bytes_read() { bash -c '"$@" >/dev/null 2>&1; grep ^rchar /proc/$$/io' - "$@" | cut -d ' ' -f 2; }
check 'a user gets the answers of a scan' 'same alice qacct'
check 'and reads under a third of the file' '(($(bytes_read qacct -j 19999) < $(stat -c %s brought) / 3))'
MASK='/^(jobnumber|qacct:)/!d' run alice qacct -j 19999

cp brought mine && chown alice: mine
check 'a small file gets no index unasked' 'alice qacct -f mine -j 19999 && [[ ! -e mine.index ]]'
run bob qacct -f mine -index
run qacct -f mine -index
run stat -c '%U %a' mine.index mine.index/0+32

generation() { od -A n -j 32 -N 8 -t x8 "$common/accounting.index/seal"; }
before=$(generation)
quietly alice qsub -sync y -b y -N appended true
check "qmaster's own appends leave the index in use" \
  '(($(bytes_read as_user alice qacct -j 19999) < $(stat -c %s brought) / 3)) && [[ $(generation) == "$before" ]]'
check 'a new record follows the old ones with its number' 'alice qacct -j 1 | grep ^jobname | tail -n 1 | grep appended'
place=$(grep -bo ':12345:sge:' "$common/accounting" | head -n 1 | cut -d: -f1)
printf :99999 | dd of="$common/accounting" bs=1 seek="$place" conv=notrunc status=none
quietly alice qsub -sync y -b y true
check 'an edit in place is seen, although the file has grown since' 'alice qacct -j 99999 && same alice qacct'
await '(($(bytes_read as_user alice qacct -j 99999) < $(stat -c %s brought) / 3))'
mv "$common/accounting" "$common/accounting.1"
records write 5 6000 classic >"$common/accounting"
check 'another file in its place' 'same alice qacct'
await "[[ ! -e $common/accounting.index/0+32 ]]"
check 'and once that is indexed' 'same alice qacct'
