# shellcheck shell=bash disable=SC2016,SC2034
# What the cases of the MPIs share. Each builds the shipped example as ./testmpi, and runs it on three hosts.
example=$SGE_ROOT/mpi/examples/testmpi.c

# use_template NAME: a parallel environment as it is shipped, but with a record for each task.
use_template() {
  pe=$1
  quietly qconf -Ap "$SGE_ROOT/mpi/$pe.template"
  quietly qconf -mattr pe accounting_summary FALSE "$pe"
  set_queue pe_list "$pe" && set_queue slots 2
}

# start_mpi QSUB_ARGUMENT...: sets $job.
start_mpi() { job=$(alice qsub -terse -N mpi -S /bin/bash -cwd -j y -pe "$pe" 6 -masterq all.q@node1 "$@"); }

# Its output, and the host, task id, `failed` and exit status of each record.
show_end() {
  await_gone "$job"
  # Open MPI warns if its child gets to exec first. Its help texts have a NUL.
  tr -d '\0' <"mpi.o$job" | grep -v 'plm:ssh: Warning: setpgid'
  awk -F: -v job="$job" '$6 == job { print "record:", $2, $42, $12, $13 }' \
    "$SGE_ROOT/default/common/accounting" | sort
}

# shepherd_of PID: the host and the title of the nearest shepherd above it.
shepherd_of() {
  local pid=$1
  until ((pid <= 1)) || [[ $(ps -o args= -p "$pid") == sge_shepherd* ]]; do pid=$(($(ps -o ppid= -p "$pid"))); done
  echo "$(nsenter --target "$pid" --uts hostname) $(ps -o args= -p "$pid" | cut -d' ' -f1)"
}

# tightly_integrated SCRIPT: it passes its arguments to testmpi.
tightly_integrated() {
  echo 'a job within its memory limits'
  start_mpi -l h_rss=300M,h_vmem=4G "$1" 4
  show_end

  echo 'the ranks below each shepherd'
  start_mpi "$1" 1000
  await "grep 'rank 5 of 6' mpi.o$job"
  for pid in $(pgrep -u alice -x testmpi); do shepherd_of "$pid"; done | sort | uniq -c
  quietly qdel "$job"
  await_gone "$job"
  check 'qdel leaves no process' '! pgrep -u alice'
}
