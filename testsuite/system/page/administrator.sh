# An operator looks after hosts, shares, budgets and reports in a browser, which loses the cluster and finds it again.
# needs: chromium chromium-driver python3-selenium
quietly qconf -ao carol
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0'
quietly qconf -mattr exechost complex_values 'gpu=2(0 1)' node1
for i in {1..80}; do echo "127.1.0.$i rack$i"; done >>/etc/hosts
add_queue rack.q hostlist "$(echo rack{1..80})"

add_project ocean
add_user alice
printf 'id=%s\nname=%s\ntype=0\nshares=%s\nchildnodes=%s\n' 0 Root 1 1,2 1 alice 3 NONE 2 default 1 NONE >tree
quietly qconf -Astree tree
echo 'slots 1' >"$SGE_ROOT/default/common/rates"
printf 'name ocean\nprojects ocean\nusers NONE\namount 5000\nperiod year\nmail NONE\n' >budget
quietly qconf -Abudget budget

write_wait_script
quietly alice qsub -N =1+2 -P ocean -l gpu=1,h_rt=36000 wait.sh
await_state 1 r
sge_webd -pidfile /srv/lab/webd.pid
await 'carol qmon -print'
/usr/bin/python3 -Bu "${BASH_SOURCE[0]%/*}/administrator.py"
