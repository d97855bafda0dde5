# shellcheck shell=bash
# Completion for bash. Options come from each command's -help, and names from the cluster.

# _sge_jobs STATES: their numbers and names.
_sge_jobs() {
  qstat -s "$1" -o tasks,job,name -fmt text | awk 'NR > 1 { if (!seen[$2]++) print $2; if (!seen[$3]++) print $3 }'
}

# _sge_resources ENTRY: the names, or after one of them its values.
_sge_resources() {
  local value
  if [[ $1 != *=* ]]; then
    qconf -sc | awk '!/^#/ && $5 != "NO" { print $1 "=" }' | sort -u - <(printf '%s\n' m_mem_free= d_rt=) # those need no set-up
    return
  fi
  case $1 in
    h=* | hostname=*) qconf -sel ;;
    q=* | qname=*) qconf -sql ;;
    a=* | arch=*) qhost | awk 'NR > 3 && $2 != "-" && !seen[$2]++ { print $2 }' ;;
    *=*) qconf -sc | name=${1%%=*} awk '($1 == ENVIRON["name"] || $2 == ENVIRON["name"]) && $3 == "BOOL" { print "true\nfalse" }' ;;
  esac | while read -r value; do printf '%s\n' "${1%%=*}=$value"; done
}

# _sge_candidates COMMAND PREVIOUS_WORD ENTRY
_sge_candidates() {
  case $1:$2 in
    qconf:-[smdS]q | qconf:-cq | qmod:-[de] | qmod:-[scr]q | qmod:-usq | *:-q | *:-masterq)
      if [[ $3 == *@* ]]; then qselect; else qconf -sql; fi
      ;;
    qconf:-[smdS]p | *:-pe) qconf -spl ;;
    qconf:-[smdS]prj | *:-P) qconf -sprjl ;;
    qconf:-[smdS]ckpt | *:-ckpt) qconf -sckptl ;;
    qconf:-[smdS]e | qconf:-ke | qconf:-kej | qhost:-h | qacct:-h) qconf -sel ;;
    qmod:-reboot | qmod:-cancel_reboot) qconf -sel && qconf -shgrpl ;;
    qconf:-shistory) qconf -sql && qconf -sel ;;
    qmod:-p) _sge_jobs p ;;
    qalter:-when) printf '%s\n' now on_reschedule ;;
    qstat:-explain) printf '%s\n' a c A E m ;;
    qconf:-[smdS]hgrp | qconf:-shgrp_*) qconf -shgrpl ;;
    qconf:-[smdS]user) qconf -suserl ;;
    qconf:-[smS]u | qconf:-dul) qconf -sul ;;
    qconf:-[smdS]cal) qconf -scall ;;
    qconf:-[smdS]budget) qconf -sbudgetl ;;
    qconf:-[smdS]rqs) qconf -srqsl ;;
    qconf:-[smdS]conf) qconf -sconfl ;;
    qconf:-[smdS]ce) qconf -scel ;;
    qconf:-[smdS]jc | *:-jc) qconf -sjcl ;;
    *:-dept) qconf -sul ;;
    *:-scope) printf '%s\n' global master slave ;;
    *:-bunit) printf '%s\n' T C S N X Y E ET ES EN EX EY ;;
    *:-btype) printf '%s\n' slot host ;;
    *:-binstance) printf '%s\n' set env pe ;;
    *:-mbind) printf '%s\n' cores cores:strict round_robin nlocal ;;
    *:-adds | *:-mods | *:-clears) printf '%s\n' l_hard l_soft masterl q_hard q_soft masterq v ac M e o i S hold_jid CMDARG ;;
    qconf:-fmt) printf '%s\n' plain json ;;
    qconf:-fmtval) printf '%s\n' compact numeric ;;
    *:-l | *:-masterl) _sge_resources "$3" ;;
    qstat:-o) qstat -o help | cut -d' ' -f1 ;;
    qstat:-s) printf '%s\n' p r s h f z a qw hqw Eqw ;;
    qdel:-s) printf '%s\n' p r s h qw hqw Eqw ;;
    qacct:-state) printf '%s\n' completed failed timeout memory deleted lost preempted ;;
    qstat:-fmt) printf '%s\n' text xml json ;;
    qacct:-columns) qacct -columns help | cut -d' ' -f1 | grep -v NAME ;;
    qacct:-statement) printf '%s\n' project owner ;;
    qacct:-fmt) printf '%s\n' text csv json html ;;
    qping:-fmt) printf '%s\n' text nagios json ;;
    qping:execd) qconf -sel ;;
    qping:-[it] | qping:qmaster) ;;
    qping:*) printf '%s\n' qmaster execd ;;
    qmon:-fmt) printf '%s\n' text json ;;
    qmon:-revoke) echo all && qmon -list | awk 'NR > 1 && !/^-/ { print $1 }' ;;
    sge_webd:-user) compgen -u ;;
    *:-sync) printf '%s\n' y n r rx ;;
    *:-u) compgen -u ;;
    *:-attach | *:-reconnect) _sge_jobs r ;;
    qstat:-why | qstat:-start) _sge_jobs p ;;
    qstat:-j) if [[ ${COMP_LINE:-} =~ \ -(o|s\ +[a-z]*f) ]]; then _sge_jobs af; else _sge_jobs a; fi ;;
    qacct:-j | *:-hold_jid*_ok | *:-hold_jid_fail | qlog:* | qresub:* | qwait:*) _sge_jobs af ;;
    qmod:-*j | *:-hold_jid* | qdel:* | qhold:* | qrls:* | qalter:[!-]*) _sge_jobs a ;;
  esac
}

# The names are compared, and never expanded as `compgen -W` would; and they are quoted, since they may be anybody's.
# bash ends a word at = and :, so the whole word and its option are taken from the line. Its last entry is completed.
_sge() {
  local candidate word=$2 previous=$3 line=${COMP_LINE:+${COMP_LINE:0:${COMP_POINT:-${#COMP_LINE}}}}
  if [[ $line =~ ([^ ]+)\ +([^ ]*)$ && ${BASH_REMATCH[2]} == *"$2" ]]; then
    previous=${BASH_REMATCH[1]} word=${BASH_REMATCH[2]}
  fi
  local entry=${word##*,}
  COMPREPLY=()
  while read -r candidate; do
    [[ $candidate == "$entry"* ]] || continue
    printf -v candidate '%s%q' "${word%"$entry"}" "$candidate"
    COMPREPLY+=("${candidate:${#word}-${#2}}")
  done < <(
    exec 2>/dev/null
    if [[ $word == -* ]]; then
      { "$1" -help && [[ $line == *qresub*' -failed '* ]] && qalter -help; } | sed -n 's/^ *\[\(-[^] ]*\).*/\1/p'
    else
      _sge_candidates "${1##*/}" "$previous" "$entry"
    fi
  )
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || :
}

complete -o default -F _sge qacct qalter qconf qdel qhold qhost qlog qlogin qmake qmod qmon qping qquota qrdel qresub \
  qrls qrsh qrstat qrsub qselect qsh qstat qsub qwait sge_webd
