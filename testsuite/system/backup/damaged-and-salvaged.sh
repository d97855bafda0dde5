# A damaged spool stops the start. A salvage saves the rest, names what is lost, and starts no job until it is told to.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
database=$SGE_ROOT/default/spooldb
stop() { quietly "$common/sgemaster" -qmaster stop; }
# change TEXT FILE_PATTERN: one byte wherever that stands.
change() {
  grep -rabo --include "$2" "$1" "$database" | while IFS=: read -r path offset _; do
    printf '~' | dd of="$path" bs=1 seek="$offset" conv=notrunc status=none
  done
}
refused() { ! sge_qmaster 2>said && grep "damaged: .*$1.*spooltool salvage" said; }
salvage() { spooltool salvage >text 2>lost && spooltool load text && start_qmaster; }
quietly qconf -au barred-for-good outsiders
for name in one two three; do alice qsub -h -N $name -cwd -j y -o ran <<<"echo script-$name" >/dev/null; done
check 'a spool in use is checked' 'spooltool check | grep "sound.* 3 jobs"'

stop
find "$database" -name 'log.*' -delete
check 'a missing log is refused' 'refused "log.* is missing" && ! spooltool check'
check 'without it, a salvage saves all' 'salvage && grep "Nothing is lost" lost && [[ $(queued_jobs) == "1 2 3" ]]'

stop
change script-two sge.db
change barred-for-good sge.db
check 'changed bytes are refused, and again' 'refused checksum && refused checksum && ! spooltool dump'
check 'the salvage names the list and the job' 'salvage && grep "lost: .*\"outsiders\"" lost && grep "lost: the script of job 2" lost'
quietly qrls 1 2 3
crash_and_restart_qmaster
check 'no job starts, also after a restart' 'qstat -why 1 | grep "scheduler is stopped" && grep "qconf -at scheduler" "$qmaster_log"'
quietly qconf -at scheduler
await '[[ $(jobs_now) == "2 two alice Eqw" ]]'
check 'then the sound ones run' '[[ $(sort ran | xargs) == "script-one script-three" ]]'
quietly qdel 2

for name in lost-first lost-second; do alice qsub -h -N $name -b y true >/dev/null; done
kill_on master qmaster
change lost-first 'log.*'
check 'a damaged log is refused' 'refused "is sound up to byte"'
check 'its jobs are saved, or named as lost' 'salvage && { [[ $(queued_jobs) == "4 5" ]] || grep -E "lost: (jobs 4 to|job) 5" lost; }'
check 'and their numbers are not used again' '[[ $(alice qsub -terse -h -b y true) == 6 ]]'

for n in {7..80}; do alice qsub -h -N "page$n" -b y true; done >/dev/null
stop
# Blanks the leaf that has the key of job 40.
python3 - "$database"/*/sge.db <<'END'
import struct, sys
with open(sys.argv[1], 'r+b') as file:
    while page := file.read(4096):
        items = struct.unpack_from('%dH' % struct.unpack_from('H', page, 20), page, 32) if page[25] == 5 else ()
        if any(page.startswith(b'J' + struct.pack('>Q', 40), at + 3) for at in items[::2]):
            file.seek(-4096, 1)
            file.write(bytes(4096))
END
check 'a blank page is refused' 'refused blank'
check 'the salvage says where the gap is' 'salvage && grep -E "lost: what stood between .*job [0-9]+" lost && ! qstat -j 40'
check 'and counts the jobs that are left' 'grep "with $(queued_jobs | wc -w) jobs" lost && spooltool check'
alice qsub -h -N last -b y true >/dev/null

stop
spooltool dump | sed 's/^\(O:[^ ]*all\.q\) .*/\1 %C1/' | spooltool load
check 'configuration that cannot be read stops the start too' 'refused all.q && spooltool check 2>&1 | grep "lost: .*all.q"'
check 'and is salvaged without' 'salvage && grep "lost: .*all.q" lost && qstat -j last'
