#!/bin/sh
# usage: load_sge_config.sh [-n | -force] [-delete | -history] FOLDER
#        load_sge_config.sh -drift FOLDER
#        load_sge_config.sh [-n] -release
#
# Loads what save_sge_config.sh wrote, ours or Grid Engine's, into the cluster whose settings.sh was read.
# Run it on the master, as root or the admin user. Loading twice changes nothing.
#
#   -n        change nothing: list what would be done, with the values that differ, and what cannot carry over
#   -drift    like -n -delete, for the configuration alone; exit with 3 if it differs from the folder
#   -force    load the rest, although something cannot carry over
#   -delete   also delete the objects, and the cell's files such as sge_request, that the folder lacks
#   -history  leave the configuration as it is: load only accounting, usage, reservations, jobs and job numbers
#   -release  let the imported jobs start; the holds that they had in the old cluster stay
set -eu
export LC_ALL=C SGE_HOST_LOOKUP=false SGE_DIALECT=sge
byte_order_mark=$(printf '\357\273\277')

die() {
  echo "load_sge_config.sh: $*" >&2
  exit 1
}

usage() { sed -n '2,/^set /s/^# \{0,1\}//p' "$0"; }

# step WORDS: says it, and succeeds unless this is a dry run.
step() {
  if [ "$mode" = check ]; then echo "would $1" && return 1; fi
  echo "$1"
}

# Root may have no say on a file server.
as_cell_owner() {
  [ "$(id -u)" -ne 0 ] ||
    set -- setpriv --reuid "$(stat -c %u "$common")" --regid "$(stat -c %g "$common")" --clear-groups "$@"
  "$@"
}

# write_in_cell PATH <TEXT
# shellcheck disable=SC2016
write_in_cell() { as_cell_owner sh -ec 'umask 022; cat >"$1.new"; mv "$1.new" "$1"' sh "$1"; }

# plain_lines FILE: what it says, without comments, and whatever editor has saved it. Blanks may count beside quotes.
plain_lines() {
  [ -f "$1" ] || return 0
  { tr '\r' '\n' <"$1" && echo; } >"$work/lines" || die "cannot read $1"
  sed -e "1s/^$byte_order_mark//" -e 's/^[[:space:]]*//; s/[[:space:]]*$//; /^#/d; /^$/d' \
    -e "/[\"']/!s/[[:space:]][[:space:]]*/ /g" -e 's/[^[:print:][:blank:]\x80-\xff]/?/g' "$work/lines"
}

# show_cell_file VERB NAME: with the lines that would go and come.
show_cell_file() {
  plain_lines "$common/$2" >"$work/old"
  plain_lines "$folder/cell/$2" >"$work/new"
  ! cmp -s "$work/old" "$work/new" || return 0
  echo "would $1 $common/$2"
  diff -a "$work/old" "$work/new" | sed -n 's/^</    -/p; s/^>/    +/p'
  [ -z "$drift" ] || [ "$status" -ne 0 ] || status=3
}

# change_cell_file write|delete NAME
change_cell_file() {
  if [ "$mode" = check ]; then
    show_cell_file "$@"
    return
  fi
  echo "$1 $common/$2"
  if [ "$1" = write ]; then write_in_cell "$common/$2" <"$folder/cell/$2"; else as_cell_owner rm -f "$common/$2"; fi
  [ "$2" != host_aliases ] || echo 'The daemons read host_aliases when they are restarted.'
}

load_cell_files() {
  [ ! -e "$folder/cell" ] || ls "$folder/cell/." >/dev/null || die "cannot read $folder/cell"
  for file in "$folder"/cell/host_aliases "$folder"/cell/rates "$folder"/cell/sge_*; do
    [ ! -f "$file" ] || cmp -s "$file" "$common/${file##*/}" || change_cell_file write "${file##*/}"
  done
  for name in host_aliases sge_aliases sge_request sge_ar_request sge_qstat sge_qquota rates; do # those that are saved
    if [ ! -f "$common/$name" ] || [ -e "$folder/cell/$name" ]; then
      continue
    elif [ "$scope" = -delete ]; then
      change_cell_file delete "$name"
    elif [ "$mode" = check ] && [ -n "$(plain_lines "$common/$name")" ]; then
      echo "The folder lacks $common/$name; -delete would delete it."
    fi
  done
}

records() { awk -F: '!/^#/ && NF >= 45' "$@"; }

# Records that this cluster has, also in rotated files, came with an earlier load.
load_accounting() {
  damaged=$(awk -F: '!/^#/ && NF && NF < 45 { n++ } END { print n + 0 }' "$1")
  [ "$damaged" -eq 0 ] || echo "cannot carry over: $1: lines with fewer than 45 fields ($damaged)"
  find "$common" -maxdepth 1 -type f \( -name accounting -o -name 'accounting[.-][0-9]*' \) \
    -exec gzip -cdf {} + >"$work/all" || die "cannot read the accounting files in $common"
  records "$work/all" >"$work/ours"
  records "$1" >"$work/new"
  if [ -s "$work/ours" ]; then
    sort -o "$work/ours" "$work/ours"
    sort -o "$work/new" "$work/new"
    comm -23 "$work/new" "$work/ours" >"$work/all"
    sort -t: -k11,11n -o "$work/new" "$work/all" # by the time of the end, as they were written
  fi
  if [ -s "$work/new" ] && step "append accounting records ($(wc -l <"$work/new"))"; then qconf -Aacct "$work/new"; fi
}

# What the jobs were granted. Reports find it under the name of a rotated file.
load_accounting_json() {
  copy=$common/accounting.jsonl.$(head -n 1 "$1" | cksum | cut -d ' ' -f 1)
  if ! cmp -s "$1" "$copy" && ! cmp -s -n "$(wc -c <"$1")" "$1" "$common/accounting.jsonl" && step "write $copy"; then
    write_in_cell "$copy" <"$1"
  fi
}

# Grid Engine writes its counter only now and then. Far higher numbers are from before it last wrapped around.
last_job_number() {
  counter=$(cat "$folder/jobseqnum" 2>/dev/null) || :
  {
    tail -n 100000 "$folder/cell/accounting" || :
    sed -n 's/^ *<JB_job_number>\([0-9]*\)<.*/:::::\1/p' "$folder/jobs/all.xml" || :
  } 2>/dev/null | awk -F: -v counter="$counter" '
    BEGIN { last = counter + 0 }
    (NF >= 45 || /^:::::/) && $6 + 0 > last && (counter == "" || $6 < counter + 1000000) { last = $6 + 0 }
    END { printf "%.0f\n", last }'
}

# next_job_number LAST: the old cluster goes on for a while. It is left as many numbers as it has used in its last 90
# days, and at least a million. If that passes the highest number, it is the low ones that are free.
next_job_number() {
  { cat "$folder/cell/accounting" 2>/dev/null || :; } | awk -F: -v last="$1" '
    NF >= 45 && $9 > 0 && $6 + 0 <= last + 0 {
      day = int($9 / ($9 > 1e11 ? 86400000 : 86400))
      if (!(day in least) || $6 + 0 < least[day]) least[day] = $6 + 0
      if (day > today) today = day
    }
    END {
      room = 1000000
      for (day in least) if (day + 90 >= today && last - least[day] > room) room = last - least[day]
      next_number = (int((last + room) / 100000) + 1) * 100000
      if (next_number < 2147483647) printf "%.0f\n", next_number
    }'
}

# install_execd leaves the queues of the old hosts alone, and keeps two daemons from marking jobs with the same groups.
note_old_hosts() {
  [ "$mode" != check ] && [ -d "$folder/execution" ] || return 0
  find "$folder/execution" -type f ! -name global -printf '%f\n' | cut -d. -f1 | write_in_cell "$common/migrated_hosts"
  cat "$folder"/configurations/* 2>/dev/null | sed -n 's/^gid_range[[:space:]]*//p' | tr -d '\r' | paste -sd, - |
    write_in_cell "$common/migrated_gids"
}

load_history() {
  note_old_hosts
  [ ! -s "$folder/cell/accounting.jsonl" ] || load_accounting_json "$folder/cell/accounting.jsonl"
  [ ! -e "$folder/cell/accounting" ] || load_accounting "$folder/cell/accounting"
  if [ -s "$folder/usage" ]; then
    if step "set the old cluster's usage for leaves of the share tree ($(grep -c node_name= "$folder/usage"))"; then
      qconf -Ausage "$folder/usage"
    fi
  elif grep -qs '^id=' "$folder/sharetree"; then
    echo "The folder has no usage for the share tree; this release's save_sge_config.sh saves that too."
  fi
  last=$(last_job_number)
  next=$(next_job_number "$last")
  if [ -n "$next" ] && step "number new jobs from $next on, at least: the old cluster has come to $last"; then
    qconf -mnextjob "$next" 2>&1
  fi
}

import() { "$SGE_ROOT/utilbin/$arch/sge_import" ${dry:+-n} "$@"; }

load_jobs() {
  if [ -d "$folder/jobs" ]; then
    import -jobs "$folder"
  else
    echo "left behind: jobs, advance reservations and disabled queues: only this release's save_sge_config.sh saves them"
  fi
}

# The dialect and the name of the saved cluster's kind, by the first line of its qconf -help.
old_kind() {
  case $version in
    *'independent implementation'*)
      own=$(sed -n 's/^dialect[[:space:]]*\([a-zA-Z]*\).*/\1/p' "$folder/cell/bootstrap" | tr '[:upper:]' '[:lower:]')
      echo "${own:-sge} this product"
      ;;
    UGE\ * | AGE\ * | *Univa* | *Altair*) echo 'uge Univa or Altair Grid Engine' ;;
    OCS\ * | GCS\ * | *'Cluster Scheduler'*) echo 'ocs Open Cluster Scheduler or Gridware Cluster Scheduler' ;;
    SGE\ * | GE\ * | OGS/GE\ * | OGE\ * | N1GE\ * | SGEEE\ * | SoGE\ *) echo 'sge Sun, Oracle or Son of Grid Engine' ;;
  esac
}

set_dialect() {
  version=$(sed -e "s/^$byte_order_mark//" -e 's/^[[:space:]]*//; s/[[:space:]]*$//; q' "$folder/version")
  kind=$(old_kind)
  dialect=${kind%% *}
  present=$(sed -n 's/^dialect[[:space:]]*\([a-zA-Z]*\).*/\1/p' "$common/bootstrap")
  case $dialect in
    sge | uge | ocs) ;;
    *) echo "The old cluster's kind is unknown ($version); the dialect stays ${present:-sge}." && return ;;
  esac
  if [ "$dialect" = "${present:-sge}" ]; then
    [ "${kind#* }" = 'this product' ] || echo "The old cluster is ${kind#* } ($version); the dialect is $dialect."
  elif step "set the dialect $dialect in $common/bootstrap: the old cluster is ${kind#* } ($version)"; then
    { grep -v '^dialect[[:space:]]' "$common/bootstrap" && printf '%-23s %s\n' dialect "$dialect"; } >"$work/bootstrap"
    write_in_cell "$common/bootstrap" <"$work/bootstrap"
  fi
}

# With ignore_fqdn, hosts that differ only in their domains would become one.
check_host_rules() {
  rule='^ignore_fqdn[[:space:]]+false'
  grep -qsiE "$rule" "$folder/cell/bootstrap" && ! grep -qiE "$rule" "$common/bootstrap" || return 0
  echo "cannot carry over: $folder/cell/bootstrap: ignore_fqdn false; install with HOSTNAME_RESOLVING=false"
  [ "$mode" = force ] || status=1
  [ -n "$mode" ] || exit 1
}

load_configuration() {
  check_host_rules
  [ "$scope" = -delete ] && option=-Mall || option=-Aall
  # An instance is disabled before it exists, unless the load is going to be refused.
  if has_other_history && [ -d "$folder/jobs" ] &&
    { [ -n "$mode" ] || qconf "$option" "$folder" check >/dev/null 2>&1; }; then
    import -queues "$folder"
  fi
  qconf "$option" "$folder" ${mode:+"$mode"} || status=$?
  [ "$status" -eq 0 ] || { [ "$mode" = check ] && [ -e "$folder/version" ]; } || exit "$status"
  load_cell_files
  ! is_migration || set_dialect
}

# A cluster has its own history already.
has_other_history() { [ -e "$folder/cell/bootstrap" ] && ! grep -qxF "$own_id" "$folder/cell/bootstrap"; }

is_migration() { has_other_history || ! grep -q 'independent implementation' "$folder/version"; }

report_drift() {
  check_host_rules
  qconf -Mall "$folder" drift || status=$((status ? status : $?))
  [ ! -e "$folder/version" ] || load_cell_files
  exit "$status"
}

is_master_host() {
  [ "$(tr -d '\r' <"$common/act_qmaster" | cut -d. -f1 | tr '[:upper:]' '[:lower:]')" = \
    "$("$SGE_ROOT/utilbin/$arch/gethostname" -aname | cut -d. -f1)" ]
}

mode='' dry='' drift='' scope='' folder=''
for word; do
  case $word in
    -n) mode=check dry=yes ;;
    -drift) mode=check drift=yes ;;
    -force) mode=${mode:-force} ;;
    -delete | -history | -release)
      [ "${scope:=$word}" = "$word" ] || die "$(printf '%s\n' "$scope" "$word" | sort | sed 'N; s/\n/ and /') contradict each other"
      ;;
    -help | --help) usage && exit ;;
    -*) die "$word is not an option of this release; see load_sge_config.sh -help" ;;
    *) if [ -z "$folder" ]; then folder=$word; else die "only one folder can be loaded"; fi ;;
  esac
done
[ -z "$drift" ] || [ "${scope:=-delete}" = -delete ] || die "-drift and $scope contradict each other"
case $scope:$folder in -release:) ;; -release:* | *:) usage >&2 && exit 2 ;; esac
common=${SGE_ROOT:-}/${SGE_CELL:-default}/common
own_id=$(grep -s '^cluster_id ' "$common/bootstrap") ||
  die 'first read the settings of the new cluster: . SGE_ROOT/CELL/common/settings.sh'
arch=$("$SGE_ROOT/util/arch")
PATH=$SGE_ROOT/bin/$arch:$PATH
[ "$scope" != -release ] || { import -release && exit; } || exit
[ -n "$drift" ] || is_master_host || die "run this on the master, $(cat "$common/act_qmaster")"
qconf -sh >/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# shellcheck source=dist/util/upgrade_modules/hooks.sh
. "$SGE_ROOT/util/upgrade_modules/hooks.sh"

status=0
[ -z "$drift" ] || report_drift
[ "$scope" = -history ] || load_configuration
if has_other_history; then
  load_history
elif [ "$scope" = -history ]; then
  die "$folder has no history of another cluster"
fi
if [ "$scope" != -history ] && is_migration; then
  if [ "$mode" = check ]; then tell_of_hooks "$folder"; else tell_of_hooks ''; fi
fi
! has_other_history || load_jobs
exit "$status"
