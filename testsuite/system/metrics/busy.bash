# shellcheck shell=bash disable=SC2016
# What the cases of metrics share.
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/../billing/billing.bash"

# Gives each metric something to say. Jobs that wait.sh runs are released with the file `release`.
make_busy() {
  write_shared_wait_script
  add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'licence lic INT <= YES JOB 0 0'
  quietly qconf -mattr exechost complex_values 'gpu=2(0 1)' node1
  quietly qconf -mattr exechost complex_values licence=3 global
  quietly qconf -mattr exechost complex_values slots=5 node1 node2
  add_queue short.q slots 1
  add_project ocean
  quietly qconf -astnode /default=10,/ocean=30
  echo 'slots 3600' >"$common/rates"
  add_budget ocean 10000 projects ocean

  quick_job -sync y -P ocean >/dev/null &
  bob qsub -sync y -o /dev/null -j y -t 1-2 -b y false &>/dev/null &
  alice qsub -sync y -P ocean -l h_rt=1 wait.sh &>/dev/null
  wait
  quietly alice qsub -q all.q -P ocean -l gpu=1,m_mem_free=64M,h_rt=600 wait.sh
  quietly alice qsub -q all.q -pe mpi 3 -l licence=2 wait.sh
  quietly bob qsub -q short.q -t 1-5 wait.sh
  quietly bob qsub -q all.q -h -P ocean -pe mpi 2 wait.sh
  quietly carol qsub -q all.q -l licence=2 wait.sh
  quietly carol qsub -q all.q -wd /nowhere wait.sh
  local paused
  paused=$(carol qsub -terse -q all.q wait.sh)
  await_state "$paused" r
  quietly qmod -sj "$paused"
  await '[[ $(qstat -u \* | awk "NR > 2 { print \$5 }" | sort | xargs) == "Eqw hqw qw qw r r r r s" ]]'
}
