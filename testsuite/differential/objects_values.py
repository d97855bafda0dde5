"""For each key of qconf's files, the values that people write. The first of each is the one of a plain file."""

COUNTS = '0|1|2|8|64|100|9999|007|010|+5|-1|1.5|2.0|1e3|0x10|1k|2K|4294967295|4294967296|many|NONE|INFINITY'
REALS = '0|1|0.25|0.250000|.5|5.|10|1e3|1E-2|-1|+2|0,5|1k|0x10|50%|inf|NONE|much'
TRUTHS = 'FALSE|TRUE|true|false|True|1|0|yes|no|y|n|t|f|on|off|NONE|2'
TIMES = ('00:05:00|0:0:15|24:00:00|168:0:0|00:00:60|0:90:0|3600|0|::30|1::|:5:|1:30|1:00:00:00|1.5|0:0:1.5|1e3|2h|30m|'
         'INFINITY|infinity|inf|unlimited|NONE|-1|0x10|soon')
SIZES = 'INFINITY|4G|4g|512M|100k|1T|1.5G|.5G|4096|0|4GB|4 G|1e9|0x100|010M|infinity|inf|unlimited|NONE|-1|4X'
USERSETS = 'NONE|staff|staff guests|guests,staff|arusers|defaultdepartment|staff staff|NONE staff|nosuch'
PROJECTS = 'NONE|apollo|apollo gemini|gemini,apollo|apollo apollo|NONE,apollo|nosuch'
HOSTS = 'NONE|node1|node1 node2|node2,node1|@allhosts|@rack|@rack node2|node1 node1|NODE1|NONE node1|@nosuch'
PROGRAMS = ('NONE|/bin/true|root@/bin/true|/bin/echo $job_id $host|/bin/echo a,b c=d|$sge_root/hook.sh|/no/such/file|'
            'hook.sh|./hook.sh|root@hook.sh|/bin/echo "two words"|/bin/echo $HOME|/bin/echo ${job_id}|/bin/echo $|'
            '/bin/echo $job_owner $queue $ja_task_id|/bin/echo $pe_hostfile|/bin/echo $job_pid|/bin/echo [a]|'
            '/bin/echo a;b|/bin/echo $processors $stdout_path|/bin/echo  -n   a|/bin/echo a#b|~/hook.sh')
METHODS = 'NONE|SIGTERM|SIGUSR1|SIGTSTP|TERM|sigterm|15|9|SIGNOSUCH|/bin/kill -STOP $job_pid|root@/bin/true|stop.sh'
PATHS = '/tmp|/scratch/|/bin/bash|/no/such|tmp|NONE|/my files|$TMPDIR|~/tmp|/a,/b|/tmp/$USER'
RESOURCES = ('NONE|lic=4|slots=8|h_vmem=16G,lic=2|li=3|mem_free=2G mf=1G|lic=1,lic=2|lic=1.5|lic=-1|lic=0|lic|'
             'lic=|lic=1k|'
             'lic=INFINITY|lic=many|h_vmem=4GB|h_rt=1:00:00|h_rt=3600|os=linux|os=red hat|os="a b"|os=a=b|os=NONE|'
             'os=lx*|fast=true|fast=TRUE|fast=1|fast=yes|fast|exclusive=true|speed=2.5|speed=-1|arch=lx-amd64|'
             'num_proc=4|hostname=node1|qname=x|NONE,lic=1|LIC=1|nosuch=1')
THRESHOLDS = ('np_load_avg=1.75|NONE|load_avg=4,mem_free=1G|nla=2|np_load_avg=1,75|np_load_avg|np_load_avg=high|'
              'np_load_avg=-1|swap_used=10M|lic=1|fast=true|os=linux|slots=2|nla=1,np_load_avg=2|nosuch=1')
NAMES = 'x|x.y|x-1|x_y|X|1x|x+y|x=y|x,y|x y|x:y|x@y|x#y|x!|x$|x~|x&y|x;y|x<y|.x|-x|all|none|template|xé|' + 'x' * 70

QUEUE = {
    'qname': NAMES, 'hostlist': HOSTS, 'seq_no': COUNTS, 'load_thresholds': THRESHOLDS,
    'suspend_thresholds': 'NONE|' + THRESHOLDS, 'nsuspend': '1|' + COUNTS, 'suspend_interval': TIMES,
    'priority': '0|10|19|20|-20|-5|+5|21|-21|100|1.5|05|high|NONE', 'min_cpu_interval': TIMES,
    'processors': 'UNDEFINED|1|8|0-3|1,2|1-4,8|undefined|NONE|all',
    'qtype': 'BATCH INTERACTIVE|BATCH|INTERACTIVE|NONE|INTERACTIVE,BATCH|BATCH BATCH|B|BI|BATCH PARALLEL|'
             'BATCH INTERACTIVE CHECKPOINTING|NONE BATCH',
    'ckpt_list': 'NONE|blcr|blcr blcr|nosuch', 'pe_list': 'make|NONE|smp mpi|make,smp,mpi|smp smp|NONE smp|mpi*|nosuch',
    'rerun': TRUTHS, 'slots': '1|' + COUNTS, 'tmpdir': PATHS, 'shell': '/bin/sh|' + PATHS, 'prolog': PROGRAMS,
    'epilog': PROGRAMS, 'shell_start_mode': 'posix_compliant|unix_behavior|script_from_stdin|unix_behaviour|unix|NONE',
    'starter_method': PROGRAMS, 'suspend_method': METHODS, 'resume_method': METHODS, 'terminate_method': METHODS,
    'notify': TIMES, 'owner_list': 'NONE|alice|alice bob|alice,bob|alice alice|@lab|nobody.here',
    'user_lists': USERSETS, 'xuser_lists': USERSETS,
    'subordinate_list': 'NONE|all.q|all.q=2|all.q=1,low.q|all.q=1 low.q=2|all.q=0|all.q=|all.q=x|all.q all.q=2|'
                        'slots=4(all.q)|slots=4(all.q:1:sr, low.q:2:lr)|slots=2(all.q:lr)|slots=2(all.q:3)|'
                        'slots=2(all.q::lr)|slots=0(all.q)|slots=2 (all.q)|slots=2(all.q|all.q@node1|x|nosuch',
    'complex_values': RESOURCES, 'projects': PROJECTS, 'xprojects': PROJECTS, 'calendar': 'NONE|night|nosuch',
    'initial_state': 'default|enabled|disabled|enable|NONE',
    **{side + limit: 'INFINITY|' + TIMES for limit in ('rt', 'cpu') for side in ('s_', 'h_')},
    **{side + limit: SIZES for limit in ('fsize', 'data', 'stack', 'core', 'rss', 'vmem') for side in ('s_', 'h_')},
}

HOST = {
    'hostname': 'master|MASTER',
    'load_scaling': 'NONE|load_avg=2|np_load_avg=0.5,mem_free=1|la=2|load_avg=-1|load_avg|load_avg=x|os=1|nosuch=1',
    'complex_values': RESOURCES, 'user_lists': USERSETS, 'xuser_lists': USERSETS, 'projects': PROJECTS,
    'xprojects': PROJECTS, 'usage_scaling': 'NONE|cpu=2|cpu=1.5,mem=1,io=0|cpu=1,cpu=2|cpu|cpu=-1|wallclock=1|nosuch=1',
    'report_variables': 'NONE|cpu|cpu,np_load_avg|mem_free lic|mf|cpu,cpu|nosuch',
}

HOST_GROUP = {'group_name': '@x|@x.y|@x-1|@X|@1x|@x_y|@x+y|@x=y|@x!|@-x|@.x|@xé|x|@|@@x', 'hostlist': HOSTS + '|@x'}

PE = {
    'pe_name': NAMES, 'slots': COUNTS + '|9999999|10000000', 'user_lists': USERSETS, 'xuser_lists': USERSETS,
    'start_proc_args': PROGRAMS, 'stop_proc_args': PROGRAMS,
    'allocation_rule': '$pe_slots|$fill_up|$round_robin|1|8|04|0|-1|2.0|pe_slots|fill_up|$fillup|$pe_slot|NONE',
    'control_slaves': TRUTHS, 'job_is_first_task': TRUTHS, 'urgency_slots': 'min|max|avg|4|0|-1|1.5|average|NONE',
    'accounting_summary': TRUTHS, 'qsort_args': 'NONE|/opt/sort.so pe_qsort|/opt/sort.so pe_qsort a b',
}

CHECKPOINT = {
    'ckpt_name': NAMES,
    'interface': 'userdefined|transparent|application-level|hibernator|cpr|cray-ckpt|application_level|blcr|NONE',
    **{key + '_command': PROGRAMS + '|/bin/echo $ckpt_dir $ckpt_signal'
       for key in ('ckpt', 'migr', 'restart', 'clean')},
    'ckpt_dir': PATHS, 'signal': 'NONE|SIGUSR2|USR2|usr2|12|0|99|SIGNOSUCH',
    'when': 'sx|xs|smxr|m|r|n|xx|s,x|s x|q|NONE',
}

CALENDAR = {
    'calendar_name': NAMES,
    'year': 'NONE|1.1.2030|24.12.2030-26.12.2030=off|1.jan.2030,6.january.2030=on|1.1.2030=6-18=suspended|01.01.2030|'
            '1.1.2030=off 2.1.2030=on|31.2.2030|1.1.30|1.1.1969|1.1.2038|2.1.2030-1.1.2030|1.1.2030-1.1.2030|off|'
            '6-18|6-18=on|2030-01-01|1.13.2030|1.1|1.1.2030=|1.1.2030 - 2.1.2030|1.ja.2030',
    'week': 'NONE|mon-fri=6-20|mon-fri=20-6=suspended|sat,sun|sat-sun=off mon-fri=8:30-17:00:30=on|fri-mon|monday|mo|'
            'mon-mon|tues-thurs|off|on|suspended|susp|of|0-24|6-6|0-0|24-6|6-25|6:60-8|6-12,13-18|6|mon=6-20=|mon=|'
            'mon - fri|mon-fri = 6-20|mon-fri=6-20 sat|mon-fri=06:00-20:00|mon=disabled|1-5=6-20|mon,mon|mon=off=6-8',
}

PROJECT = {'name': NAMES, 'oticket': COUNTS, 'fshare': COUNTS, 'acl': USERSETS, 'xacl': USERSETS}
USER = {'name': NAMES + '|default|DOM\\x', 'oticket': COUNTS, 'fshare': COUNTS,
        'delete_time': '0|4000000000|-1|NONE|1:0:0x',
        'default_project': 'NONE|apollo|apollo gemini|nosuch'}
USERSET = {
    'name': NAMES, 'type': 'ACL|DEPT|ACL DEPT|DEPT,ACL|ACL ACL|A|DEPARTMENT|NONE', 'fshare': COUNTS, 'oticket': COUNTS,
    'entries': 'dave|NONE||dave,erin|dave erin|@lab|dave,@lab|dave,dave|NONE,dave|first.last|DOM\\dave|'
               'dave@host|*|carol',
}

SCHEDULER = {
    'algorithm': 'default|DEFAULT|simple|NONE', 'schedule_interval': TIMES, 'maxujobs': COUNTS,
    'queue_sort_method': 'load|seqno|seq_no|share|NONE|0|1', 'job_load_adjustments': THRESHOLDS,
    'load_adjustment_decay_time': TIMES,
    'load_formula': 'np_load_avg|slots|-slots|load_avg-num_proc|np_load_avg*2+mem_used*0.5|$np_load_avg|nla|2*slots|'
                    'np_load_avg + slots|slots/2|slots*num_proc|1|0|slots*-1|slots*1e-3|slots+|arch|fast|NONE|nosuch',
    'schedd_job_info': 'false|true|job_list 1-10|job_list 1,5,7|job_list|job_list 5-1|1|0|yes|NONE',
    'flush_submit_sec': COUNTS, 'flush_finish_sec': COUNTS,
    'params': 'none|MONITOR=1|MONITOR=true|PROFILE=1,MONITOR=0|PROFILE=1;MONITOR=1|MONITOR|MONITOR=yes|JC_FILTER=true|'
              'DURATION_OFFSET=30|DURATION_OFFSET=0:1:0|PE_RANGE_ALG=bin|PE_RANGE_ALG=auto MONITOR=1|MONITER=1',
    'reprioritize_interval': '0:0:0|' + TIMES, 'halftime': '168|' + COUNTS,
    'usage_weight_list': 'cpu=1.000000,mem=0.000000,io=0.000000|cpu=1|cpu=0.5,mem=0.5|cpu=1 mem=0 io=0|mem=1,cpu=2|'
                         'wallclock=0,cpu=1,mem=0,io=0|cpu=-1|cpu|cpu=x|NONE|nosuch=1',
    'compensation_factor': '5|' + REALS,
    **{'weight_' + key: REALS for key in ('user', 'project', 'department', 'job')},
    'weight_tickets_functional': COUNTS, 'weight_tickets_share': COUNTS, 'share_override_tickets': TRUTHS,
    'share_functional_shares': TRUTHS, 'max_functional_jobs_to_schedule': '200|'
    '' + COUNTS, 'report_pjob_tickets': TRUTHS,
    'max_pending_tasks_per_job': '50|' + COUNTS,
    'halflife_decay_list': 'none|cpu=60|cpu=60:mem=30:io=-1|cpu=0.5,io=0.75|cpu=1 mem=2|finished_jobs=0|cpu|'
                           'cpu=x|nosuch=1',
    'policy_hierarchy': 'OFS|OSF|FS|S|NONE|OFSD|OO|O,F,S',
    **{'weight_' + key: REALS for key in ('ticket', 'waiting_time', 'deadline', 'urgency', 'priority')},
    'max_reservation': COUNTS, 'default_duration': 'INFINITY|' + TIMES,
}

REMOTE = 'builtin|/usr/bin/ssh|/usr/bin/ssh -X -o "A b"|/usr/sbin/sshd -i|ssh|none'
CONFIGURATION = {
    'execd_spool_dir': '/srv/sge/default/spool', 'mailer': '/bin/true|/usr/bin/mail -n|mail|none',
    'xterm': '/usr/bin/xterm|xterm|none', 'load_sensor': 'none|/bin/a|/bin/a,/bin/b|root@/bin/a|a.sh',
    'prolog': PROGRAMS, 'epilog': PROGRAMS, 'shell_start_mode': QUEUE['shell_start_mode'],
    'login_shells': 'sh,bash,ksh,csh,tcsh|bash|sh bash|/bin/bash|none', 'min_uid': COUNTS, 'min_gid': COUNTS,
    'user_lists': USERSETS, 'xuser_lists': USERSETS, 'projects': PROJECTS, 'xprojects': PROJECTS,
    'enforce_project': TRUTHS, 'enforce_user': 'auto|' + TRUTHS, 'load_report_time': TIMES, 'max_unheard': TIMES,
    'reschedule_unknown': TIMES, 'loglevel': 'log_warning|log_info|log_err|log_debug|log_error|log_crit|info|NONE',
    'administrator_mail': 'none|root|a@example.org,b@example.org|a@example.org b@example.org',
    'set_token_cmd': 'none|/bin/true', 'pag_cmd': 'none|/usr/bin/pagsh', 'token_extend_time': 'none|24:0:0',
    'shepherd_cmd': 'none|/bin/wrapper',
    'qmaster_params': 'none|ENABLE_FORCED_QDEL=true|ENABLE_FORCED_QDEL|FORBID_RESCHEDULE=1,FORBID_APPERROR=0|'
                      'ENABLE_RESCHEDULE_KILL=yes|MAX_DYN_EC=1000 gdi_timeout=120|MONITOR_TIME=0:0:10;PROF_WORKER=1|'
                      'jsv_timeout=30|jsv_timeout=0:1:0|jsv_threshold=200|SIMULATE_HOSTS=false|'
                      'ENABLE_SUBMIT_LIB_PATH=true|'
                      'OLD_RESCHEDULE_BEHAVIOR=TRUE|KEEP_ACTIVE=true|ENABLE_FORCED_QDEL=|ENABLE_FORCE_QDEL=true',
    'execd_params': 'none|KEEP_ACTIVE=true|KEEP_ACTIVE=ERROR|KEEP_ACTIVE|H_MEMORYLOCKED=unlimited|'
                    'H_MEMORYLOCKED=infinity|'
                    'S_DESCRIPTORS=4096,H_DESCRIPTORS=64K|S_MAXPROC=UNLIMITED H_LOCKS=INFINITY|H_MAXPROC=-1|'
                    'NOTIFY_KILL|'
                    'NOTIFY_KILL=TERM|NOTIFY_SUSP=none|NOTIFY_KILL=default|NOTIFY_SUSP=SIGTSTP|ENABLE_ADDGRP_KILL=yes|'
                    'USE_CGROUPS=true;USE_SMAPS=true|USE_CGROUPS=systemd|PDC_INTERVAL=NEVER|PDC_INTERVAL=5|'
                    'PTF_MIN_PRIORITY=19,PTF_MAX_PRIORITY=0|SCRIPT_TIMEOUT=120|INHERIT_ENV=false|ENABLE_BINDING=|'
                    'ENABLE_FORCED_QDEL=true|KEEP_ACTIV=true',
    'reporting_params': 'accounting=true reporting=false flush_time=00:00:15 joblog=false sharelog=00:00:00|none|'
                        'accounting=true,reporting=true|joblog|sharelog=600|sharelog=false|log_consumables=1|'
                        'accounting_flush_time=0:0:0|reporting=yes|acounting=true',
    'finished_jobs': COUNTS,
    'gid_range': '20000-20500|20000|20000-20100,30000-30100|20000-20100:2|20500-20000|20000-|50-60|none',
    **{key + side: REMOTE for key in ('qlogin', 'rlogin', 'rsh') for side in ('_command', '_daemon')},
    'max_aj_instances': COUNTS, 'max_aj_tasks': COUNTS, 'max_u_jobs': COUNTS, 'max_jobs': COUNTS,
    'max_advance_reservations': COUNTS, 'auto_user_oticket': COUNTS, 'auto_user_fshare': COUNTS,
    'auto_user_default_project': 'none|apollo|nosuch', 'auto_user_delete_time': '86400|' + TIMES,
    'delegated_file_staging': TRUTHS, 'reprioritize': '0|' + TRUTHS, 'jsv_url': 'none|/no/such/jsv',
    'jsv_allowed_mod': 'ac,h,i,e,o,j,M,N,p,w|none|all|l_hard N',
}

# Keys that only the files of other releases have.
OTHER_RELEASES = {
    'queue': 'jc_list NO_JC,ANY_JC|rerun_limit 0|rerun_limit_action NONE|d_rt INFINITY',
    'host': 'load_values NONE|processors 4|license_constraints NONE|license_oversubscription NONE',
    'pe': 'daemon_forks_slaves FALSE|master_forks_slaves FALSE|ign_sreq_on_mhost FALSE|per_pe_task_prolog NONE',
    'checkpoint': 'queue_list NONE',
    'scheduler': 'weight_tickets_override 0|backfilling ON|fair_urgency_list NONE|max_preemptees 0',
    'global': 'libjvm_path /usr/lib/libjvm.so|additional_jvm_args -Xmx256m|default_jc none|enforce_jc false|'
              'cgroups_params cgroup_path=none cpuset=false|lost_job_timeout 00:00:00|port_range none|mail_tag none|'
              'admin_user none|default_domain none|ignore_fqdn true|stat_log_time 48:00:00|conf_version 0',
}

COMPLEX_COLUMNS = (
    NAMES, 'xs|x|li|lic|X|1|NONE|x=s',
    'INT|DOUBLE|MEMORY|TIME|BOOL|STRING|CSTRING|RESTRING|HOST|INTEGER|BOOLEAN|FLOAT', '<=|==|>=|<|>|!=|EXCL|=|=<',
    'YES|NO|FORCED|y|n|f|TRUE|FALSE|1|0', 'NO|YES|JOB|y|n|j|TRUE|FALSE|1|0',
    '0|NONE|1|1G|0:0:0|0.0|1.5|-1|FALSE|TRUE|linux|INFINITY', '0|1000|-10|0.5|1e3|1k|NONE|high')
COMPLEXES = ('x xs INT <= YES YES 0 0', 'x xs MEMORY <= YES JOB 1G 0', 'x xs BOOL == YES NO 0 0',
             'x xs TIME <= YES NO 0:0:0 0',
             'x xs BOOL EXCL YES YES 0 1000', 'x xs RESTRING == FORCED NO NONE 0', 'x xs DOUBLE >= NO NO 0 0',
             'x xs HOST == YES NO NONE 0', 'h_vmem h_vmem MEMORY <= YES YES 2G 0', 'slots s INT <= YES YES 1 1000',
             'arch a RESTRING == YES NO NONE 0', 'h_rt h_rt TIME <= FORCED NO 0:0:0 0', 'num_proc p INT == YES NO 0 0')

QUOTA = {
    'name': NAMES, 'enabled': 'TRUE|' + TRUTHS,
    'description': 'NONE|"one for each"|Test RQS|word|""|"a, b; c=d"|"open|say "so" twice|\'single\'|"a # b"|'
                   '"a {b}"|"NONE"',
}
QUOTA_FILTERS = {
    'name': 'first|1st|a.b', 'users': '*|{*}|alice|alice,bob|{alice,bob}|@staff|{@staff}|!carol|{*,!carol}|!@staff|a*|'
                                      'alice,alice|@nosuch|{}|{alice|!{alice}|NONE',
    'projects': '*|{*}|!*|apollo|apollo,gemini|nosuch', 'pes': '*|{*}|!*|smp|mpi*|nosuch',
    'queues': '*|{*}|all.q|all.q,low.q|!low.q|all.q@node1|nosuch',
    'hosts': '*|{*}|node1|NODE1|@rack|{@allhosts}|{@allhosts,!node2}|node*|@nosuch',
}
QUOTA_LIMITS = ('slots=10|slots=0|slots=2,lic=1|s=4|h_vmem=4G|h_vmem=4g|h_rt=1:00:00|slots=$num_proc|slots=$num_proc*2|'
                'slots=$num_proc+1|slots=$num_proc/2|slots=num_proc|slots=1.5|slots=-1|slots=1k|slots=INFINITY|slots|'
                'slots=1,slots=2|arch=lx-amd64|fast=true|slots=many|nosuch=1')

# For -aattr and its kin: a kind, an object that exists, and its lists and values.
EDITS = (('queue', 'low.q|low.q@node1|low.q@@rack', QUEUE,
          'hostlist pe_list qtype slots complex_values load_thresholds user_lists projects owner_list h_rt rerun'),
         ('exechost', 'node2', HOST, 'complex_values user_lists load_scaling report_variables'),
         ('hostgroup', '@rack', HOST_GROUP, 'hostlist'), ('pe', 'make', PE, 'slots user_lists control_slaves'))
