# The start-up scripts and the uninstaller do nothing, and say so, for the wrong user or on the wrong host.
common=$SGE_ROOT/default/common
undo() { on_host "$1" "$SGE_ROOT/inst_sge" "$2" -auto /dev/null; }
MASK='s/process [0-9]+/process N/'
run alice "$common/sgemaster" status
run alice "$common/sgemaster" stop
run on_host node1 as_user alice "$common/sgerelayd" status
run on_host node1 as_user alice "$common/sgerelayd" restart
run on_host node1 as_user alice "$common/sgeexecd" stop
run undo node1 -um
run undo node1 -urelay
check 'all still runs' 'alice qsub -sync y -l h=node1 -o /dev/null -j y -b y true'

run undo node2 -ux
run undo node2 -ux
run on_host node2 as_user alice "$common/sgerelayd" start
quietly undo node2 -relay
run undo node2 -ux
check 'a host that only submits keeps its relay' 'on_host node2 qstat'
run undo node2 -urelay
check 'until that is removed' '! on_host node2 qstat'

quietly qconf -dattr hostgroup hostlist node1 @allhosts
quietly alice qsub -b y true
check 'a job says when there is no host' 'qstat -why 2 | grep "No queue has a host"'
