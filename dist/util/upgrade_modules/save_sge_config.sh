#!/bin/sh
# usage: save_sge_config.sh [-config] FOLDER
#
# Saves the cluster whose settings.sh was read, be it this Grid Engine or another, for load_sge_config.sh.
# It changes nothing in the cluster, and needs no other file of this release.
#
#   -config   the configuration alone, without history or anything else that changes by itself
set -eu
export LC_ALL=C SGE_SINGLE_LINE=1

parts='version managers operators admin_hosts submit_hosts centry schedconf sharetree usersets projects users calendars
  ckpt pe configurations execution hostgroups resource_quotas cqueues cell usage jobseqnum'

die() {
  echo "save_sge_config.sh: $*" >&2
  exit 1
}

usage() { sed -n '2,/^set /s/^# \{0,1\}//p' "$0"; }

# show QCONF_ARGUMENT...: "no ... defined" is an empty answer.
show() {
  qconf "$@" </dev/null 2>"$work/said" && return
  grep -qiE '^no .*(defined|element|found)' "$work/said" || die "qconf $* failed: $(cat "$work/said")"
}

# save_each DIRECTORY LIST_OPTION SHOW_OPTION [NAME]
save_each() {
  mkdir "$new/$1"
  { show "$2" && echo "${4:-}"; } >"$work/names"
  while read -r name; do
    [ -z "$name" ] || show "$3" "$name" >"$new/$1/$name"
  done <"$work/names"
}

save_configuration() {
  show -sm >"$new/managers"
  show -so >"$new/operators"
  show -sh >"$new/admin_hosts"
  show -ss >"$new/submit_hosts"
  show -sc >"$new/centry"
  show -ssconf >"$new/schedconf"
  show -sstree >"$new/sharetree"
  save_each usersets -sul -su
  save_each projects -sprjl -sprj
  save_each users -suserl -suser
  save_each calendars -scall -scal
  save_each ckpt -sckptl -sckpt
  save_each pe -spl -sp
  save_each configurations -sconfl -sconf global
  save_each execution -sel -se global
  save_each hostgroups -shgrpl -shgrp
  save_each resource_quotas -srqsl -srqs
  save_each cqueues -sql -sq
  find "$new/execution" -type f -exec sed -i -e '/^processors /d' -e '/^load_values /{:a;/\\$/{N;ba};d}' {} +
  mkdir "$new/cell"
  for file in host_aliases sge_aliases sge_request sge_ar_request sge_qstat sge_qquota; do
    [ ! -e "$common/$file" ] || cp "$common/$file" "$new/cell"
  done
  qconf -help 2>&1 | head -n 1 >"$new/version"
}

# Those that qmaster made at their first job, unless the share tree needs them.
drop_passing_users() {
  for file in "$new"/users/*; do
    [ ! -e "$file" ] || grep -qx 'delete_time  *0' "$file" || grep -qxF "name=${file##*/}" "$new/sharetree" || rm "$file"
  done
}

save_usage() {
  for program in "$SGE_ROOT/utilbin/$("$SGE_ROOT/util/arch" 2>/dev/null)/sge_share_mon" \
    "$SGE_ROOT"/utilbin/*/sge_share_mon /usr/lib/gridengine/sge_share_mon sge_share_mon; do
    ! command -v "$program" >/dev/null || break
  done
  "$program" -c 1 -n -x -u >"$new/usage" 2>"$work/said" || die "$program failed: $(cat "$work/said")"
}

save_history() {
  [ ! -s "$new/sharetree" ] || save_usage
  cp "$common/bootstrap" "$new/cell"
  if [ -e "$common/accounting" ]; then
    cp "$common/accounting" "$new/cell"
  else
    echo "There is no $common/accounting on this host, so none is saved." >&2
  fi
  counter=$(sed -n 's/^qmaster_spool_dir  *//p' "$common/bootstrap")/jobseqnum
  [ ! -r "$counter" ] || cp "$counter" "$new"
}

history=yes
case ${1:-} in
  -config) history='' && shift ;;
  -help | --help) usage && exit ;;
esac
case $#:${1:-} in 1:[!-]*) folder=$1 ;; *) usage >&2 && exit 2 ;; esac
if [ -z "${SGE_ROOT:-}" ] || ! command -v qconf >/dev/null; then
  die 'first read the settings of the cluster to save: . SGE_ROOT/CELL/common/settings.sh'
fi
common=$SGE_ROOT/${SGE_CELL:-default}/common

mkdir -p "$folder"
for part in $parts; do
  [ -e "$folder/version" ] || [ ! -e "$folder/$part" ] || die "$folder/$part is in the way; choose an empty folder"
done
work=$(mktemp -d "$folder/.saving.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
new=$work/new
mkdir "$new"

save_configuration
if [ -n "$history" ]; then save_history; else drop_passing_users; fi

# An earlier save stays until this one is whole. Without `version`, nothing loads the folder.
for part in $parts; do rm -rf "${folder:?}/$part"; done
mv "$new/version" "$work"
mv "$new"/* "$folder"
mv "$work/version" "$folder"
echo "The cluster is saved in $folder"
