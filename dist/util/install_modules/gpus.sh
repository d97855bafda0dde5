# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# Offering a new execution host's GPUs to jobs. Trouble with them does not stop the installation.

offer_gpus() {
  finder=$SGE_ROOT/utilbin/$arch/sge_gpus
  counted=$(SGE_SINGLE_LINE=1 qconf -se "$host" | grep -E '^complex_values.*[ ,]gpu=') || :
  if [ -n "$counted" ] && qconf -sc | grep -qE '^gpu +[^ ]+ +RSMAP '; then return; fi
  map=$("$finder") || echo "The GPUs of $host could not be listed. When that is mended, run: $finder -apply"
  [ -n "$map" ] || return 0
  echo "$host has GPUs: $map"
  if [ -n "$counted" ]; then
    echo "They are only counted. To grant them by name, give gpu the type RSMAP with qconf -mc, and run: $finder -apply"
    return
  fi
  ask MAP_GPUS 'Grant them by name, and only to jobs that ask with -l gpu=N' true is_boolean
  is_true "$MAP_GPUS" || return 0
  output=$("$finder" -apply 2>&1) || echo "The GPUs are not mapped: $output. When that is mended, run: $finder -apply"
}
