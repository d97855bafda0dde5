# shellcheck shell=bash disable=SC2016,SC2034 # the cases read the variables
# Steps for the cases that break things. A case that needs them sources this file.

common=$SGE_ROOT/default/common
qmaster_log=$SGE_ROOT/default/spool/qmaster/messages
PATH=$PATH:$SGE_ROOT/utilbin/$SGE_ARCH

# pid_on HOST DAEMON
pid_on() { on_host "$1" sh -c "cat /run/sge/*/$2.pid"; }
# has_ended PID: all its threads, since the last one closes its files.
has_ended() { [[ $(ps -o state=,nlwp= -p "$1") =~ ^([ZX]\ +[01])?$ ]]; }
# is_stopped PID_FILE: a shell that is stopped in vfork() stays in the state D, and then its child has T.
is_stopped() { [[ $(ps -o state= -p "$(<"$1")" --ppid "$(<"$1")") == *T* ]]; }
# kill_on HOST DAEMON: with SIGKILL, and returns when it is gone.
kill_on() {
  local pid
  pid=$(pid_on "$@") && kill -KILL "$pid" && await "has_ended $pid"
}
crash_and_restart_qmaster() { kill_on master qmaster && start_qmaster; }

# installer HOST OPTION [ANSWER...]
installer() {
  printf '%s\n' ADD_TO_RC=false "${@:3}" >/srv/lab/answers
  on_host "$1" "$SGE_ROOT/inst_sge" "$2" -auto /srv/lab/answers
}
add_shadow() { SGE_CHECK_INTERVAL=1 SGE_GET_ACTIVE_INTERVAL=${2:-3} quietly installer "$1" -sm; }
acting_master() { cat "$common/act_qmaster"; }

# set_bootstrap KEY VALUE...: and restarts qmaster.
set_bootstrap() { set_keys "$common/bootstrap" "$@" && quietly "$common/sgemaster" restart; }

# cut_off HOST, reconnect HOST: its packets vanish, and its files stay.
cut_off() {
  on_host "$1" nft 'table inet cut {
    chain i { type filter hook input priority 0; iif != lo drop; }
    chain o { type filter hook output priority 0; oif != lo drop; }; }'
}
reconnect() { on_host "$1" nft delete table inet cut; }

records_of() { awk -F: -v job="$1" '$6 == job' "$common/accounting" | wc -l; }
queued_jobs() { qstat -u '*' | awk 'NR > 2 { print $1 }' | sort -nu | xargs; }
all_hosts_report() { qselect >/dev/null && ! qselect -qs u | grep -q @; }

# write_counted_script: like wait.sh, and each start adds the job and its host to the file `starts`.
write_counted_script() {
  file counted.sh <<'END'
#!/bin/sh
#$ -cwd -j y -o /dev/null
echo "$JOB_ID $(hostname)" >>starts
until [ -e release ] || [ -e "release.$JOB_ID" ]; do sleep 0.2; done
END
}

testsuite=$(realpath "${BASH_SOURCE[0]%/*}/..")

# wire USER [HOST] <PYTHON: with lab/wire.py. Users may have no way into the source tree.
wire() { on_host "${2:-master}" as_user "$1" python3 -u -c "$(cat "$testsuite/lab/wire.py" -)"; }

# start_qmaster_with_shim VARIABLE=VALUE: see storm/shim.c.
start_qmaster_with_shim() {
  [[ -e /srv/lab/shim.so ]] || cc -shared -fPIC -o /srv/lab/shim.so "$testsuite/storm/shim.c"
  env LD_PRELOAD=/srv/lab/shim.so ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" "$1" sge_qmaster
}

# small_disk DIRECTORY SIZE: moves it to a file system of its own, on the master. fill DIRECTORY uses that up.
small_disk() { cp -a "$1" /srv/lab/moving && mount -t tmpfs -o "size=$2" tmpfs "$1" && cp -a /srv/lab/moving/. "$1"; }
fill() { mountpoint "$1" >/dev/null && { cat /dev/zero >>"$1/filler" 2>/dev/null || :; }; } # never the real disk

quick_job() { alice qsub -o /dev/null -j y "$@" -b y true; }
