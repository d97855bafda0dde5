# shellcheck shell=bash disable=SC2016,SC2034 # the cases read the variables
# What the cases about a start share.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"
spool=$SGE_ROOT/default/spool

# hook NAME SHELL_TEXT: writes /srv/lab/NAME.
hook() { printf '#!/bin/sh\n%s\n' "$2" >"/srv/lab/$1" && chmod 755 "/srv/lab/$1"; }

collect_letters() {
  install -m 666 /dev/null letters
  hook mailer 'echo "$2" >>/srv/home/alice/letters'
  set_conf mailer /srv/lab/mailer
}

unread_by_execd() { on_host node1 ss -Htnp | awk '/sge_execd/ { print $2 }'; }
# order_unread QSUB_ARGUMENT...: stops node1's execd, and returns when the order for that job waits at its socket.
order_unread() {
  kill -STOP "$(pid_on node1 execd)"
  quietly alice qsub -l h=node1 "$@"
  await '(($(unread_by_execd) > 500))'
}

# record_field JOB FIELD: of each record, in one line.
record_field() { qacct -j "$1" | awk -v field="$2" '$1 == field { print $2 }' | xargs; }

# Three hosts, of which the scheduler prefers node1, and a PE that takes one slot on each of two.
prefer_node1() {
  set_sched queue_sort_method seqno
  set_queue seq_no '3,[node1=1],[node2=2]'
  quietly qconf -rattr pe allocation_rule 1 mpi
  quietly qconf -rattr pe control_slaves TRUE mpi
  file job.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null
for host in $(sed '1d; s/ .*//' "${PE_HOSTFILE:-/dev/null}"); do
  "$SGE_BINARY_PATH/qrsh" -inherit -nostdin "$host" true || exit
done
echo "$JOB_ID" >>ran
END
}

# costs_no_job LABEL CLOSED QSUB_OPTION...: three such jobs run once each, and just the CLOSED queues are closed.
costs_no_job() {
  local jobs
  jobs=$(for _ in 1 2 3; do alice qsub -terse "${@:3}" job.sh; done)
  PATIENCE=50 drained
  check "$1: each job ran once" "[[ \$(sort -n ran) == '$jobs' ]]"
  check "$1: the closed queues are ${2:-none}" "[[ \$(qselect -qs E 2>/dev/null | grep @) == '$2' ]]"
  rm -f ran
  qmod -cq '*' >/dev/null 2>&1
}
