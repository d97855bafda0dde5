# shellcheck shell=bash
# Completion for bash. Options come from each command's -help, and names from the cluster.

# _sge_candidates COMMAND PREVIOUS_WORD
_sge_candidates() {
  case $1:$2 in
    qconf:-[smd]q | qconf:-cq | qmod:-[de] | qmod:-[scr]q | qmod:-usq | *:-q | *:-masterq) qconf -sql ;;
    qconf:-[smd]p | *:-pe) qconf -spl ;;
    qconf:-[smd]prj | *:-P) qconf -sprjl ;;
    qconf:-[smd]ckpt | *:-ckpt) qconf -sckptl ;;
    qconf:-[smd]e | qconf:-ke | qconf:-kej | qhost:-h | qacct:-h) qconf -sel ;;
    qconf:-[smd]hgrp | qconf:-shgrp_*) qconf -shgrpl ;;
    qconf:-[smd]user) qconf -suserl ;;
    qconf:-[sm]u | qconf:-dul) qconf -sul ;;
    qconf:-[smd]cal) qconf -scall ;;
    qconf:-[smd]rqs) qconf -srqsl ;;
    qconf:-[smd]conf) qconf -sconfl ;;
    *:-l) qconf -sc | awk '!/^#/ && $5 != "NO" { print $1 "=" }' ;;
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
