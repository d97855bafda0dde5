#!/bin/sh
# usage: save_sge_config.sh [-config] FOLDER
#
# Saves the cluster whose settings.sh was read, be it this Grid Engine or another, for load_sge_config.sh.
# It changes nothing in the cluster, and needs no other file of this release.
#
#   -config   the configuration alone, without history, jobs or anything else that changes by itself
set -eu
export LC_ALL=C SGE_SINGLE_LINE=1 SGE_DIALECT=sge

parts='version managers operators admin_hosts submit_hosts centry schedconf sharetree usersets projects users calendars
  ckpt pe configurations execution hostgroups resource_quotas cqueues job_classes cell usage jobseqnum jobs'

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

# Univa's `template` is built in, and what follows a dot is a variant.
save_job_classes() {
  grep -qE -e '-sjcl|^(UGE|AGE) ' "$work/help" || return 0
  show -sjcl >"$work/classes"
  cut -d. -f1 "$work/classes" | sort -u | grep -vxE 'template|.* .*|' >"$work/names" || return 0
  mkdir "$new/job_classes"
  while read -r name; do show -sjc "$name" >"$new/job_classes/$name"; done <"$work/names"
}

save_configuration() {
  qconf -help >"$work/help" 2>&1 || :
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
  save_job_classes
  if grep -q -e -sbudgetl "$work/help"; then save_each budgets -sbudgetl -sbudget; fi
  find "$new/execution" -type f -exec sed -i -e '/^processors /d' -e '/^load_values /{:a;/\\$/{N;ba};d}' {} +
  mkdir "$new/cell"
  for file in host_aliases sge_aliases sge_request sge_ar_request sge_qstat sge_qquota rates; do
    [ ! -e "$common/$file" ] || cp "$common/$file" "$new/cell"
  done
  head -n 1 "$work/help" >"$new/version"
}

# Those that qmaster made at their first job, unless the share tree needs them.
drop_passing_users() {
  for file in "$new"/users/*; do
    [ ! -e "$file" ] || grep -qx 'delete_time  *0' "$file" || grep -qxF "name=${file##*/}" "$new/sharetree" || rm "$file"
  done
}

# utility NAME: where the cluster has that program.
utility() {
  for program in "$SGE_ROOT/utilbin/$("$SGE_ROOT/util/arch" 2>/dev/null)/$1" "$SGE_ROOT"/utilbin/*/"$1" \
    "/usr/lib/gridengine/$1" "$1"; do
    ! command -v "$program" >/dev/null || break
  done
  echo "$program"
}

save_usage() {
  program=$(utility sge_share_mon)
  "$program" -c 1 -n -x -u >"$new/usage" 2>"$work/said" || die "$program failed: $(cat "$work/said")"
}

# status COMMAND...: with times that mean the same on every host.
status() { TZ=UTC0 "$@" </dev/null 2>"$work/said"; }
need_status() { status "$@" || die "$* failed: $(cat "$work/said")"; }

# A script may go while they are copied. One that was not copied whole must not count.
copy_scripts() {
  find "$spool/job_scripts/" -type f -exec cp -t "$new/jobs/scripts" {} + && return
  for file in "$new"/jobs/scripts/*; do cmp -s "$file" "$spool/job_scripts/${file##*/}" || rm -f "$file"; done
}

# spooledit reads one key at a time, and adds a newline.
dump_scripts() {
  program=$(utility spooledit)
  "$program" list JOBSCRIPT >"$work/keys" </dev/null || return
  sed -n 's/^JOBSCRIPT: *\([0-9][0-9]*\)$/\1 &/p' "$work/keys" | while read -r job key; do
    "$program" dump "$key" >"$new/jobs/scripts/$job" </dev/null || rm -f "$new/jobs/scripts/$job"
  done
  find "$new/jobs/scripts" -type f -exec truncate -s -1 {} + || die 'cannot save the scripts of jobs'
}

save_scripts() {
  mkdir "$new/jobs/scripts"
  if grep -q '^cluster_id ' "$common/bootstrap"; then
    "$(utility spooltool)" dump >"$work/dump" && mv "$work/dump" "$new/jobs/spool.dump"
  elif grep -qi '^spooling_method[[:space:]]*classic' "$common/bootstrap"; then
    copy_scripts
  else
    dump_scripts
  fi
}

save_reservations() {
  mkdir "$new/jobs/reservations"
  command -v qrstat >/dev/null || return 0 # they came with 6.2
  need_status qrstat -u '*' >"$work/reservations"
  awk '$1 ~ /^[0-9]+$/ { print $1 }' "$work/reservations" | while read -r id; do
    status qrstat -ar "$id" >"$new/jobs/reservations/$id" || echo "qrstat -ar $id failed: $(cat "$work/said")" >&2
  done
  [ ! -r "$spool/arseqnum" ] || cp "$spool/arseqnum" "$new/jobs"
}

# The list of all jobs comes last, so that one which starts meanwhile does not count as waiting.
save_jobs() {
  mkdir "$new/jobs"
  save_reservations
  if ! status qstat -j '*' -u '*' -xml >"$new/jobs/details.xml" || ! grep -q JB_job_number "$new/jobs/details.xml"; then
    rm "$new/jobs/details.xml"
    cat "$work/said" >&2
  elif ! save_scripts; then
    echo "The scripts of jobs cannot be read; save on the master, as root or the admin user." >&2
  fi
  need_status qstat -f -u '*' -s r -xml >"$new/jobs/queues.xml"
  for hold in hu ho hs; do need_status qstat -u '*' -s $hold -xml >"$new/jobs/$hold.xml"; done
  need_status qstat -u '*' -s prs -xml >"$new/jobs/all.xml"
}

save_history() {
  spool=$(sed -n 's/^qmaster_spool_dir[[:space:]]*//p' "$common/bootstrap")
  save_jobs
  [ ! -s "$new/sharetree" ] || save_usage
  cp "$common/bootstrap" "$new/cell"
  if [ -e "$common/accounting" ]; then
    cp "$common/accounting" "$new/cell"
    [ ! -e "$common/accounting.jsonl" ] || cp "$common/accounting.jsonl" "$new/cell"
  else
    echo "There is no $common/accounting on this host, so none is saved." >&2
  fi
  [ ! -r "$spool/jobseqnum" ] || cp "$spool/jobseqnum" "$new"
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

[ -d "$folder" ] && made='' || made=$folder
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
[ ! -e "$new/jobs/details.xml" ] || chmod -R go= "$new" ${made:+"$made"} # it has users' variables and scripts

# An earlier save stays until this one is whole. Without `version`, nothing loads the folder.
for part in $parts; do rm -rf "${folder:?}/$part"; done
mv "$new/version" "$work"
mv "$new"/* "$folder"
mv "$work/version" "$folder"
echo "The cluster is saved in $folder"
