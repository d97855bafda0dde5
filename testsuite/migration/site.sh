# shellcheck shell=bash
# A site that uses every kind of object, for either Grid Engine. It needs lab/case.sh.

# define QCONF_OPTION LINE...
define() { printf '%s\n' "${@:2}" >object.conf && quietly qconf "$1" object.conf; }

configure_people() {
  quietly qconf -am bob
  quietly qconf -ao carol
  quietly qconf -au alice,bob,@lab staff
  define -Au 'name physics' 'type ACL DEPT' 'fshare 300' 'oticket 10' 'entries alice'
  quietly qconf -au bob arusers
  add_project apollo 100 5 staff
  add_project gemini 50
  add_project mercury
  add_user alice 20 0 NONE
  add_user bob 10 3 gemini
  add_user carol
  define -Astree id=0 name=Root type=0 shares=1 childnodes=1,4,5,6 id=1 name=apollo type=0 shares=60 childnodes=2,3 \
    id=2 name=alice type=0 shares=7 childnodes=NONE id=3 name=default type=0 shares=3 childnodes=NONE \
    id=4 name=gemini type=0 shares=30 childnodes=NONE id=5 name=carol type=0 shares=5 childnodes=NONE \
    id=6 name=default type=0 shares=5 childnodes=NONE
}

# The names are such that the alphabet is the wrong order for host groups, subordinate queues and quota sets.
configure_resources() {
  add_complex 'licence lic INT <= YES JOB 0 100' 'rack rk RESTRING == YES NO NONE 0' \
    'alone al BOOL EXCL YES YES 0 1000' 'scratch scr MEMORY <= YES YES 1G 0'
  quietly qconf -mattr exechost complex_values licence=12 global
  quietly qconf -mattr exechost complex_values rack=r1,scratch=100G,alone=true node1
  quietly qconf -mattr exechost complex_values scratch=200G node2
  quietly qconf -aattr exechost xuser_lists deadlineusers node2
  quietly qconf -mattr exechost load_scaling np_load_avg=0.5 node2
  define -Ahgrp 'group_name @small' 'hostlist node1'
  define -Ahgrp 'group_name @racks' 'hostlist @small node2'
  define -Acal 'calendar_name nights' 'year 1.1.2020-2.1.2020=off' 'week mon-fri=6-20=suspended'
  define -Ackpt 'ckpt_name own' 'interface userdefined' 'ckpt_command NONE' 'migr_command /bin/true' 'restart_command NONE' \
    'clean_command NONE' 'ckpt_dir /srv/checkpoints' 'signal USR2' 'when xs'
  qconf -sp mpi | sed 's/^pe_name .*/pe_name hybrid/; s/^allocation_rule .*/allocation_rule 2/; s/^user_lists .*/user_lists staff/' >pe.conf
  quietly qconf -Ap pe.conf
  quietly qconf -dattr queue pe_list make all.q
  quietly qconf -dp make
  add_queue low.q hostlist @racks seq_no '20,[@small=21]' calendar nights ckpt_list own projects 'gemini mercury' priority 10
  add_queue high.q hostlist @small subordinate_list low.q=1 user_lists staff h_rt 1:00:00 pe_list 'hybrid smp' \
    projects mercury complex_values rack=r1 owner_list bob
  define -Arqs '{' 'name seats' 'description "licences for each user"' 'enabled TRUE' 'limit users {*} to licence=4' '}'
  define -Arqs '{' 'name fair' 'enabled TRUE' 'limit name big users @staff hosts {@racks} to slots=8' \
    'limit projects apollo queues all.q pes hybrid to slots=4' '}'
}

configure_site() {
  configure_people
  configure_resources
  set_conf max_u_jobs 500 xprojects mercury execd_params KEEP_ACTIVE=false,NOTIFY_KILL=TERM auto_user_fshare 7
  set_sched weight_tickets_share 10000 weight_tickets_functional 500 halftime 336 max_reservation 8 \
    usage_weight_list cpu=0.8,mem=0.2,io=0 load_formula np_load_avg+licence
}

# One job for each sort of leaf of the share tree. Grid Engine's qacct shows no totals with a wallclock of 0.
run_site_jobs() {
  local job=(qsub -S /bin/bash -cwd -o /dev/null -j y -q all.q burn.sh)
  file burn.sh <<'END'
#!/bin/bash
for ((i = 0; i < 60000; i++)); do :; done
sleep 1
END
  {
    alice "${job[0]}" -P apollo "${job[@]:1}"
    bob "${job[0]}" -P apollo "${job[@]:1}"
    bob "${job[@]}"
    carol "${job[@]}"
    alice "${job[0]}" -t 1-2 "${job[@]:1}"
  } >/dev/null
  drained
  await_accounted 5 2
}
