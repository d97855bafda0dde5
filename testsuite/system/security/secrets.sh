# A job's variables and script are its owner's alone, in listings and in files, also where root is squashed.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
printf '#!/bin/sh\necho "ADDED=sesame-$TOKEN" >>"$SGE_JOB_SPOOL_DIR/environment"\n' | file prolog
set_queue prolog "$PWD/prolog"
set_conf execd_params KEEP_ACTIVE=true
file job.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null -v TOKEN=sesame
echo "$ADDED" >"started.$JOB_ID.$SGE_TASK_ID"
until [ -e release ]; do sleep 0.2; done
END
found_by() { on_host "$2" as_user "$1" grep -rls -D skip sesame "$SGE_ROOT/default" /tmp /run/sge; }
listings() {
  for options in '-j 1' '-j job.sh' '-why 1' '-r -ext -u alice' '-f -r -u alice' '-s z -r -u alice'; do
    for format in '' -xml '-fmt json'; do on_host "$2" as_user "$1" qstat $options $format 2>&1; done
  done
}

alice qsub -l h=node2 job.sh >/dev/null
await 'test -s started.1.undefined'
check 'the owner sees the value, on any host' 'listings alice node1 | grep TOKEN=sesame'
check 'another user does not' '! { listings bob master && listings bob node1; } | grep sesame'
quietly qconf -ao bob
check 'an operator does' 'listings bob master | grep TOKEN=sesame'
quietly qconf -do bob
crash_and_restart_qmaster
check 'and a former one does not' '! listings bob master | grep sesame'
check 'no file shows it to others' 'found_by alice node2 | grep environment && ! found_by bob node2 | grep .'

# Without these capabilities, root can do to files what it can on a file server that does not trust it.
kill_on node1 execd
on_host node1 setpriv --bounding-set -chown,-dac_override,-dac_read_search,-fowner sge_execd
alice qsub -l h=node1 -t 1-3 job.sh >/dev/null
await '[[ $(cat started.2.* | xargs) == "sesame-sesame sesame-sesame sesame-sesame" ]]'
check 'nor does one where root is squashed' 'found_by alice node1 | grep job_scripts/2 && ! found_by bob node1 | grep .'
touch release
await_gone 2
check 'nor one that is kept afterwards' '! found_by bob node1 | grep .'

on_host node1 as_user bob sh -c 'mkdir -m 700 /tmp/3.1.all.q && touch /tmp/3.1.all.q/stays'
alice qsub -l h=node1 job.sh >/dev/null
await_accounted 3
check "a TMPDIR that cannot be cleared is the job's trouble, and not the queue's" '! qselect -qs E | grep @'
