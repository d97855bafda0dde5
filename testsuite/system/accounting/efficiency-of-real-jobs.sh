# qacct -brief and -eff on jobs that run, wait and end; the suggested request is then tried.
file hog.py <<'END'
#!/usr/bin/env python3
import os, sys, time
block = b'x' * (int(sys.argv[1]) << 20)
time.sleep(3)
while os.environ['SGE_TASK_ID'] == '2' and not os.path.exists('go'):
    time.sleep(0.1)
END
value() { qacct -j "$1" -eff -fmt json | python3 -c "import json, sys; job = json.load(sys.stdin)['jobs'][0]; print($2)"; }
submit() { alice qsub -terse -cwd -b y -o /dev/null -j y "$@" >/dev/null; }

submit -t 1-3 -tc 1 -l h_vmem=4G,h_rt=10:00:00 ./hog.py 200
await "[[ \$(value 1 'job[\"runs\"][\"running\"], job[\"runs\"][\"completed\"], job[\"memory\"][\"median\"] > 2e8, job[\"time\"][\"least\"] > 3') == '1 1 True True' ]]"
qacct -j 1 -eff | sed -n '1p; $p'
value 1.2 'job["runs"]["running"], job["runs"]["completed"], job["suggested"].endswith("h_rt=10:00:00")'
check 'the memory is the resident one' "[[ \$(value 1 '200 < job[\"memory\"][\"most\"] / 2**20 < 240') == True ]]"
qacct -eff | sed -n 1p
touch go
await_gone 1
options=$(value 1 'job["suggested"]')
check 'it asks for less' "[[ '$options' =~ ^-l\ h_vmem=[23][0-9]0M,h_rt=0:0[12]:00$ ]]"
# shellcheck disable=SC2086
submit -sync y $options ./hog.py 200
echo "with that request: $?"

submit -sync y -l h_rss=100M ./hog.py 200 2>/dev/null
qacct -j 3 -eff | grep -E '^Job|killed'
value 3 'job["suggested"]'
submit sleep 1000
await_state 4 r
alice qdel 4 >/dev/null
submit -hold_jid_ok 4 true
await_accounted 5
submit -h -N held true
qacct -j held -eff
qacct -brief -state memory,deleted,failed | awk '{ $4 = $5 = $6 = ""; print }'

# A resource that is taken once for the job is not divided by the slots.
qconf -sc | sed '/^h_rss /s/ NO / JOB /' >/srv/lab/complexes && qconf -Mc /srv/lab/complexes >/dev/null 2>&1
submit -sync y -pe smp 4 -l h_rss=2G,mem_free=1M ./hog.py 200
value 7 'job["memory"]["requested"] / 2**30, job["suggested_with_fewer_slots"].split()[:3]'
check 'for the job, and for each slot' "[[ \$(value 7 'job[\"suggested\"]') =~ h_rss=2[6-9]0M,mem_free=[78]0M ]]"

qconf -km >/dev/null
await '! qstat'
qacct -j 1 -eff 2>&1 | sed -n 1,2p
