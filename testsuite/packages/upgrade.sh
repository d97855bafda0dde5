# shellcheck shell=bash disable=SC2016
# An upgrade under a running job and a waiting one. The caller defines `user`, which runs shell text as alice.

# within SHELL_TEXT: polls until it succeeds, for two minutes.
within() {
  local end=$((SECONDS + 120))
  until eval "$1"; do ((SECONDS < end)) && sleep 0.5 || return; done
}

# check_upgrade WHAT SHELL_TEXT
check_upgrade() {
  expect "$1: jobs are submitted" \
    'user "qsub -N long -b y \"echo started; until test -e go; do sleep 1; done\" && qsub -N after -hold_jid long -b y true"'
  expect "$1: one runs" 'within "grep -s started ~alice/long.o*"'
  expect "$1: the upgrade succeeds" "$2"
  expect "$1: the commands are the new ones" 'user "qstat -help" | grep "release 99"'
  expect "$1: and so are the daemons" \
    'for name in sge_qmaster sge_execd sge_relayd; do pgrep -x $name | sed "s|.*|/proc/&/exe|" | xargs readlink || echo deleted; done |
      awk "{ print } /deleted/ { old = 1 } END { exit old }"'
  expect "$1: both jobs are still there" 'user qstat | grep -E " long +alice +r " && user qstat | grep -E " after +alice +hqw "'
  touch ~alice/go
  expect "$1: both end well, and ran once" \
    'within "user \"qacct -j after\" | grep \"^exit_status  *0\"" && user "qacct -j long" | grep "^exit_status  *0" &&
      [[ $(cat ~alice/long.o*) == started ]]'
}
