# shellcheck shell=bash
# What is compared between the old cluster and the new one.

show_everything() {
  local option name
  local -x SGE_SINGLE_LINE=1
  for option in -sm -so -sh -ss -sc -ssconf -sstree -sconf '-se global' '-shgrp_tree @racks' '-sq low.q@node1'; do
    echo "== $option"
    # shellcheck disable=SC2086
    qconf $option
  done
  for option in ul:u prjl:prj userl:user call:cal ckptl:ckpt pl:p confl:conf el:e hgrpl:hgrp rqsl:rqs ql:q; do
    for name in $(qconf "-s${option%:*}"); do
      echo "== -s${option#*:} $name"
      qconf "-s${option#*:}" "$name"
    done
  done
}

# What hosts report is no configuration, and the new cluster has groups of its own.
list_configuration() { show_everything 2>&1 | grep -vE '^(load_values|processors|gid_range) '; }

# Grid Engine's qacct takes the kibibytes of ru_maxrss for bytes.
list_totals() {
  local option
  for option in '' -o -P -q -h -D '-j 3'; do
    # shellcheck disable=SC2086
    qacct $option | grep -v ^ru_maxrss
  done
}

list_usage() {
  "$SGE_ROOT/utilbin/lx-amd64/sge_share_mon" -c 1 -x -f node_name,actual_share,usage,cpu,ltcpu | awk 'NF && $5 > 0' | sort
}
