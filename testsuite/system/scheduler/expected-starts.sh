# qstat -start gives the times at which jobs then do start, or says why it cannot know.
set_conf qmaster_params SIMULATE_EXECDS=true
set_queue slots 1
set_sched max_reservation 5 params DURATION_OFFSET=0
add_queue other.q hostlist node1
# job NAME SECONDS OPTION...: a simulated run lasts three seconds longer than its argument says.
job() { alice qsub -N "$1" -q all.q -l "h_rt=$2" "${@:3}" -b y sleep $(($2 - 3)) >/dev/null; }
begin=$(($(date +%s) + 3600))
at=(-a "$(date -d "@$begin" +%Y%m%d%H%M.%S)")
job first 8 "${at[@]}" -p 0
job wide 4 "${at[@]}" -p -300 -pe mpi 2 -R y
job long 12 "${at[@]}" -p -400
job short 4 "${at[@]}" -p -500
job array 4 -t 1-3 -tc 1 -hold_jid wide -p -600
job held 4 -h
job after 4 -hold_jid held
job huge 4 -pe mpi 50
bob qsub -N endless -q other.q -b y sleep 1000 >/dev/null
bob qsub -N behind -q other.q -b y sleep 1 >/dev/null
qstat -start -u '*' >listing
qstat -start -u '*' -fmt json >expected.json

python3 - "$begin" <<'END'
import json, sys
def since(seconds):
    return seconds and seconds - int(sys.argv[1])
for job in json.load(open("expected.json"))["jobs"]:
    print(job["name"], since(job["expected_start"]), since(job["expected_last_start"]), job["reason"])
END
MASK='s/ 0\.[0-9]{5} / P.PPPPP /' run cat listing
quietly alice qalter -a "$(date -d '+3 seconds' +%Y%m%d%H%M.%S)" 1 2 3 4
await_accounted 5 3
await_accounted 3
echo 'They started in the order:' "$(awk -F: '$1 == "all.q" { print $10, $5 }' "$SGE_ROOT/default/common/accounting" |
  sort -k1,1n -k2 | awk '{ print $2 }' | xargs)"

MASK='s/ 0\.[0-9]{5} / P.PPPPP /'
run bob qstat -start
run alice qstat -start -u '*' -q other.q
run alice qstat -start -s hu
run alice qstat -start 9 'beh*' 10 999 nothing
run alice qstat -start -xml
run carol qstat -start
