#!/bin/sh
# thousand-hosts.sh [HOSTS]: adds simulated hosts, 1,000 by default, and their queue sim.q to a cluster that is only
# for trying things out (`./aimk demo --keep` starts one). It needs a manager. From then on no job really runs:
#   qsub -q sim.q -t 1-20000 -b y sleep 60     each task is in state t for three seconds, and then "runs" for 60
set -eu
count=${1:-1000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

SGE_SINGLE_LINE=1 qconf -sconf | sed 's/^qmaster_params .*/qmaster_params SIMULATE_EXECDS=true/' >"$work/global"
qconf -Mconf "$work/global"
for host in $(seq -f 'sim%.0f' "$count"); do
  printf 'hostname %s\ncomplex_values h_vmem=64G\n' "$host" >"$work/host"
  qconf -Ae "$work/host" 2>"$work/said" || { cat "$work/said" >&2 && exit 1; }
done
printf 'group_name @sim\nhostlist %s\n' "$(seq -s ' ' -f 'sim%.0f' "$count")" >"$work/group"
qconf -Ahgrp "$work/group"
printf 'qname sim.q\nhostlist @sim\nslots 16\nload_thresholds NONE\n' >"$work/queue"
qconf -Aq "$work/queue"
