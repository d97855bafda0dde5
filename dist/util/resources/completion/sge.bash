# shellcheck shell=bash
# Completion for bash. Options come from each command's -help, and names from the cluster.

# _sge_candidates COMMAND PREVIOUS_WORD
_sge_candidates() {
  case $1:$2 in
    qconf:-[smdS]q | qconf:-cq | qmod:-[de] | qmod:-[scr]q | qmod:-usq | *:-q | *:-masterq) qconf -sql ;;
    qconf:-[smdS]p | *:-pe) qconf -spl ;;
    qconf:-[smdS]prj | *:-P) qconf -sprjl ;;
    qconf:-[smdS]ckpt | *:-ckpt) qconf -sckptl ;;
    qconf:-[smdS]e | qconf:-ke | qconf:-kej | qhost:-h | qacct:-h) qconf -sel ;;
    qconf:-[smdS]hgrp | qconf:-shgrp_*) qconf -shgrpl ;;
    qconf:-[smdS]user) qconf -suserl ;;
    qconf:-[smS]u | qconf:-dul) qconf -sul ;;
    qconf:-[smdS]cal) qconf -scall ;;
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
    *:-l | *:-masterl) qconf -sc | awk '!/^#/ && $5 != "NO" { print $1 "=" }' ;;
    *:-u) compgen -u ;;
    qstat:-j | qmod:-*j | *:-hold_jid* | qdel:* | qhold:* | qrls:* | qresub:* | qalter:[!-]*)
      qstat | awk '$1 ~ /^[0-9]+$/ && !seen[$1]++ { print $1 }'
      ;;
  esac
}

# The names are compared, and never expanded as `compgen -W` would.
_sge() {
  local word
  COMPREPLY=()
  while read -r word; do
    [[ $word != "$2"* ]] || COMPREPLY+=("$word")
  done < <(
    exec 2>/dev/null
    if [[ $2 == -* ]]; then
      "$1" -help | sed -n 's/^ *\[\(-[^] ]*\).*/\1/p'
    else
      _sge_candidates "${1##*/}" "$3"
    fi
  )
  [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || :
}

complete -o default -F _sge qacct qalter qconf qdel qhold qhost qlogin qmod qquota qrdel qresub qrls qrsh qrstat qrsub \
  qselect qsh qstat qsub
