# The text of a spool loads to the same spool. A bad one changes nothing, and a damaged record costs only its job.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
for name in one two three; do alice qsub -h -N $name <<<"echo $name" >/dev/null; done
check 'an ordinary user gets no dump' '! alice spooltool dump >text && ! test -s text'
check 'a spool in use is not replaced' 'spooltool dump >text && ! spooltool load text 2>said && grep "is using the spool" said'
kill_on master qmaster
check 'a crashed spool gives the same text' 'spooltool dump | cmp - text'
check 'a text that is cut short is refused' '! head -n -1 text | spooltool load 2>said && grep "cut short" said'
check 'a bad line is named' '! sed "3s/$/%z/" text | spooltool load 2>said && grep "line 3" said'
check 'it loads as Windows saves it' '{ printf "\xef\xbb\xbf"; sed "s/$/\r/" text; } | spooltool load'
check 'the result is the same' 'spooltool dump | grep -v ^@: | cmp - text'
sed -e 's/^\(J:#2\) .*/\1 %C1damaged/' -e 's/^\(N:#0\) .*/\1 %C1/' text | spooltool load
start_qmaster
check 'the other jobs are there' '[[ $(queued_jobs) == "1 3" ]]'
check 'the record is logged and kept' 'grep "table J is set aside" "$qmaster_log" && spooltool dump | grep "^!:J.*damaged"'
check 'no number is used again' '[[ $(alice qsub -terse -h -b y true) == 4 ]]'
