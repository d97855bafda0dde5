# Each file of a killed master's spool is changed, cut and removed in turn. qmaster then has every job, or names the
# damage. A full disk is no damage.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
database=$SGE_ROOT/default/spooldb
submit_some() { for n in {1..20}; do alice qsub -h -v "N=$n" <<<"echo $RANDOM $(seq $((n * 100)))"; done >/dev/null; }
submit_some
quietly "$common/sgemaster" -qmaster restart
submit_some
state() { jobs_now && qconf -sconf && qconf -sq all.q; }
state >before
kill_on master qmaster
cp -a "$database" whole
changed() { printf '\x5a' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
cut_short() { truncate -s "$2" "$1"; }
removed() { rm "$1"; }
RANDOM=1
for path in whole/*; do
  size=$(tr -d '\0' <"$path" | wc -c)
  for damage in changed changed cut_short removed; do
    rm -r "$database" && cp -a whole "$database"
    $damage "$database/${path##*/}" $(((RANDOM << 15 | RANDOM) % (size + 1)))
    if sge_qmaster 2>said; then
      { state | cmp -s - before && quietly spooltool check; } || echo "${path##*/} was $damage, and something is lost"
      kill_on master qmaster
    else
      grep -q "spool is damaged.*inst_sge -rst" said || echo "${path##*/} was $damage: $(<said)"
    fi
  done
done

rm -r "$database" && cp -a whole "$database"
small_disk "$database" 40m
fill "$database"
check 'a full disk is named as such' '! sge_qmaster 2>said && grep "No space left" said && ! grep damaged said'
rm "$database/filler"
check 'and costs nothing' 'start_qmaster && state | cmp - before'
