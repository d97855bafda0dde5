# With params MONITOR=1, each section of common/schedule has what jobs hold and reserve, at each level.
add_complex 'vcs vcs INT <= YES YES 0 0' 'gb gb MEMORY <= YES YES 0 0' 'once once INT <= YES JOB 0 0' \
  'auto auto INT <= YES YES 1 0' 'alone alone BOOL EXCL YES YES 0 0'
add_project ocean
quietly qconf -mattr exechost complex_values vcs=8,auto=100 global
quietly qconf -mattr exechost complex_values gb=8G,alone=true,slots=4 node1
quietly qconf -mattr exechost complex_values gb=8G node2
set_queue complex_values once=3,vcs=20
set_queue seq_no '1,[node2=2]'
printf '{\nname %s\nenabled true\nlimit %s\n}\n' each 'users {*} hosts {*} to slots=10,gb=100G' total 'users * to vcs=100' \
  fine 'users {*} projects {*} pes {*} queues {*} hosts {*} to slots=10' >quotas
quietly qconf -Arqs quotas
set_conf max_advance_reservations 10
qconf -au alice arusers >/dev/null 2>&1
set_sched params MONITOR=1,DURATION_OFFSET=10 max_reservation 5 default_duration 0:10:0 queue_sort_method seqno
schedule=$SGE_ROOT/default/common/schedule
job() { alice qsub -o /dev/null -j y -b y "$@" sleep 100 >/dev/null; }
timeless() { sed -E 's/^([^:]*:[^:]*:[A-Z]*):[0-9]*/\1:START/; s/:START:[0-9]{10}:/:START:ENDLESS:/' | sort; }
sections() { grep -cx :::::::: "$schedule"; }
# The second whole section from now.
section() {
  local wanted=$(($(sections) + 2))
  await "((\$(sections) > $wanted))"
  echo "== $1"
  awk -v wanted=$wanted '/^::::::::$/ { n++; next } n == wanted' "$schedule" | timeless
}

job -l vcs=2,h_rt=100,gb=1G,once=1,h=node1
await_state 1 r
job -P ocean -pe mpi 2 -l vcs=1,gb=1G,once=1,h=node2
await_state 2 r
quietly qmod -sj 1
job -t 3-4 -R y -l alone=true,h_rt=50,h=node1
section 'running, suspended and reserving'
grep :STARTING: "$schedule" | timeless
quietly qdel 3
set_sched max_reservation 0
section 'without reservations'
quietly qdel 1 2
drained
set_sched max_reservation 5
quietly alice qrsub -d 200 -l vcs=1,h=node2
job -ar 1 -l vcs=1,h_rt=20
job -l h=node1
await_state 4 r
await_state 5 r
section 'with an advance reservation'
quietly qdel 4
quietly qrdel 1
await_gone 4
quietly qconf -km
await '! pgrep -x sge_qmaster'
start_qmaster
await '! qselect -qs u | grep -q @'
section 'after a restart'
set_queue hostlist node1
set_queue slots 1
quietly qdel 5
await_gone 5
job -l h_rt=100
await_state 6 r
job -R y
section 'with every slot taken'
