# What has no effect here is kept, with one warning, also across a restart. A refusal has the key, the value and the form.
export SGE_SINGLE_LINE=1
# load OPTION FILE KEY VALUE...: that file with those changes.
load() { cp "$2.plain" "$2" && set_keys "$2" "${@:3}" && run qconf "$1" "$2"; }
qconf -sconf >global.plain
qconf -sq all.q >queue.plain
qconf -sp smp | grep -v '^accounting_summary\|^qsort_args' >pe.plain
qconf -ssconf | grep -v '^load_formula\|^queue_sort_method' >sched.plain

echo '-- refused'
load -Mconf global max_u_jobs many
load -Mconf global loglevel loud
load -Mconf global prolog hook.sh
load -Mconf global execd_params H_MEMORYLOCKED=much
load -Mconf global execd_params KEEP_ACTIV=true
load -Mconf global enforce_jc maybe
load -Mq queue h_rt soon
load -Mq queue hostlist 'NONE node1'
load -Mq queue prolog "/bin/true \\"
load -Msconf sched maxujobs 1
echo '# nothing' >node1
run qconf -Mconf node1
run qconf -Mc node1

echo '-- kept'
for _ in first again; do
  load -Mconf global reprioritize true pag_cmd /usr/bin/pagsh default_jc none qmaster_params 'MAX_DYN_EC=900 ODD_ONE=1' \
    execd_params 'S_DESCRIPTORS = 333,H_DESCRIPTORS=444;NOTIFY_KILL USE_SMAPS=true,SCRIPT_TIMEOUT=0:2:0'
done
load -Mq queue processors 0-3 d_rt 'INFINITY,[node1=1:0:0]' rerun_limit 0 user_lists arusers xuser_lists arusers
run qconf -dattr queue user_lists arusers all.q
load -Mp pe daemon_forks_slaves FALSE master_forks_slaves TRUE
load -Msconf sched host_sort_formula np_load_avg weight_host_sort 9 reprioritize_interval 0:2:0
qconf -sc | sed '/^slots /s/$/ YES 0.000000/' >complexes
run qconf -Mc complexes
"$SGE_ROOT/default/common/sgemaster" restart >/dev/null
only 'reprioritize|pag_cmd|default_jc|execd_params' qconf -sconf
only 'processors|d_rt|rerun_limit|jc_list' qconf -sq all.q
only '.*forks_slaves' qconf -sp smp
only 'host_sort_formula|weight_host_sort|reprioritize_interval' qconf -ssconf
only slots qconf -sc
check 'the other parameters count' 'alice qsub -sync y -N files -cwd -o files -j y -b y "ulimit -n" && grep -x 333 files'
