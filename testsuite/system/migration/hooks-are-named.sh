# An upgrade and a migration list the hooks that run as another user.
PATH=$SGE_ROOT/util/upgrade_modules:$PATH
told() { MASK='/hook|HOOK|^  /!d' run "$@"; }
told restart_daemons.sh
quietly save_sge_config.sh -config plain

set_conf prolog 'root@/site/prolog $job_id' epilog '/site/epilog to=bob@/x'
printf '%s\n' 'epilog bob@/site/epilog' 'execd_params KEEP_ACTIVE=true,STRICT_HOOK_ENV=true' >node1
quietly qconf -Mconf node1
add_queue other.q prolog '/site/plain,[@allhosts=/site/plain]' terminate_method root@/site/kill \
  epilog 'NONE,[node1=/a/path/that/is/so/long/that/the/line/has/to/be/continued],[@allhosts=root@/site/epilog]'
quietly qconf -mattr pe stop_proc_args root@/site/stop mpi
printf '%s\n' 'ckpt_name own' 'interface cpr' 'ckpt_command /site/save' 'migr_command root@/site/move' \
  'restart_command NONE' 'clean_command NONE' 'ckpt_dir /tmp' 'signal NONE' 'when xs' >ckpt.conf
quietly qconf -Ackpt ckpt.conf
told restart_daemons.sh sgemaster
told on_host node1 "$SGE_ROOT/util/upgrade_modules/restart_daemons.sh"

echo '-- a migration'
quietly save_sge_config.sh -config site
told load_sge_config.sh site
echo 'SGE 8.1.9' >site/version
qconf -sq other.q >site/cqueues/other.q
quietly load_sge_config.sh -delete plain
listed() { sed -n '/^These hooks/,$p' | tr -d ' ' | sort; }
load_sge_config.sh -n site | listed >foreseen
told load_sge_config.sh site
check 'a dry run says the same' 'listed </srv/lab/stdout | diff - foreseen'
