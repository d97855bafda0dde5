# nodes: 1
# Under slot-wise subordination, a job that a person has suspended leaves its slot to the others.
write_shared_wait_script
add_queue high.q subordinate_list 'slots=2(all.q:0:sr)'
submit bob -q all.q wait.sh
await_state 1 r
later=$(($(date +%s) + 2)); await '(($(date +%s) >= later))'
submit bob -q all.q wait.sh
await_state 2 r
submit alice -q high.q wait.sh
await_state 3 r; await_state 2 S
after() { quietly qmod "$1" "$2"; await "[[ \$(jobs_now | cut -d' ' -f4 | xargs) == '$3' ]]"; echo "qmod $1 $2: $3"; }
after -sj 3 'r r s'
after -usj 3 'r S r'
after -sj 2 'r Ss r'
after -sj 1 's s r'
after -usj 2 's r r'
quietly qconf -km
await '! pgrep -x sge_qmaster'
start_qmaster
await '! qselect -qs u | grep -q @'
await_state 2 r
after -usj 1 'r S r'
