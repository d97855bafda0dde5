# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# Jobs that compete for one processor.

# spin PROCESSES [OPTION...]: sets `spinner` to the unit that holds the job.
spin() {
  submit "for i in \$(seq $1); do taskset -c 7 hog cpu 9999 & done; wait" "${@:2}"
  await eval "((\$(pgrep -cx hog) >= $((hogs += $1))))"
  spinner=$scope
  [[ $(property LoadState) == loaded ]] || spinner=ocs8012-jobs-$job.slice
}

used() { property CPUUsageNSec "$1"; }
have_used() { (($(used "$1") + $(used "$2") > $3)); }

# ratio UNIT UNIT: of the CPU time that they get from now on.
ratio() {
  local first second
  first=$(used "$1") second=$(used "$2")
  await have_used "$1" "$2" $((first + second + 4000000000))
  awk "BEGIN { print ($(used "$1") - $first) / ($(used "$2") - $second) }"
}

clear_host() {
  qdel -u alice
  await eval '! qstat -u alice | grep .'
  hogs=0
}

test_cpu_time_follows_slots_and_not_threads() {
  local hogs=0 greedy pe
  printf '%s\n' 'pe_name untied' 'slots 8' 'control_slaves FALSE' >/tmp/untied
  qconf -Ap /tmp/untied
  qconf -aattr queue pe_list untied all.q
  tight
  for pe in untied mpich; do
    spin 8
    greedy=$spinner
    spin 1 -pe $pe 4
    within "$(ratio "$spinner" "$greedy")" 2.5 6.4 # 4, and 1 or less without weights
    clear_host
  done
}

test_cpu_time_follows_the_priority_of_the_queue() {
  local hogs=0 humble
  qconf -sq all.q | sed 's/^qname.*/qname low.q/; s/^priority.*/priority 5/' >/tmp/low.q
  qconf -Aq /tmp/low.q
  trap 'qdel -f -u alice; qconf -dq low.q' EXIT
  spin 4 -q low.q
  humble=$spinner
  spin 1 -q all.q
  within "$(ratio "$spinner" "$humble")" 1.9 4.8 # 1.25 to the power of 5 is 3
  clear_host
  qconf -dq low.q
  trap - EXIT
}
