# shellcheck shell=bash
# What the cases of the API share. Each is a Python program, which can call the lab's steps through support.sh().
# shellcheck source=testsuite/system/billing/billing.bash
source "${BASH_SOURCE[0]%/*}/../billing/billing.bash"

# play PROGRAM: starts sge_webd, and runs that program of this folder.
play() {
  { declare -p common testsuite && declare -f; } >/srv/lab/steps.bash
  quietly sge_webd -pidfile /run/webd.pid -log /srv/lab/webd.log
  /usr/bin/python3 -B -u "$testsuite/system/web/$1"
}
