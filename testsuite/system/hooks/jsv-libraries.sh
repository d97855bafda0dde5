# JSV.py as a client's JSV and as the server's; and in any language, a second verdict is not that of the next job.
# nodes: 1
file policy.py <<'END'
#!/usr/bin/python3
import os, sys
sys.path.insert(0, os.environ['SGE_ROOT'] + '/util/resources/jsv')
from JSV import *

def jsv_on_start():
    jsv_send_env()

def jsv_on_verify():
    if jsv_get_param('N') == 'bad':
        jsv_reject('not\nthis one')
    if jsv_is_param('A') and jsv_get_param('A') == 'wait':
        return jsv_reject_wait('later')
    jsv_set_param('N', '_'.join(['t', jsv_sub_get_param('l_hard', 'h_rt') or ''] + list(jsv_get_param('q_hard') or {})))
    jsv_sub_del_param('l_hard', 'h_rt')
    if not jsv_sub_is_param('l_soft', 'h_rt'):
        jsv_sub_add_param('l_soft', 'h_rt', 5)
    jsv_del_param('q_hard')
    jsv_mod_env('TEXT', '<%s>' % jsv_get_env('TEXT'))
    jsv_add_env('SEEN', jsv_is_env('GONE'))
    jsv_del_env('GONE')
    jsv_correct()

jsv_main()
END
try() {
  local job
  run alice qsub "$@" -N bad -b y true
  run alice qsub "$@" -A wait -b y true
  job=$(alice qsub "$@" -terse -h -q all.q -l h_rt=60,h=node1 -v $'TEXT=caf\xe9 b',GONE=1 -b y true)
  qstat -j "$job" | grep -aE '^(job_name|(hard|soft)[ _])'
  qstat -j "$job" | grep -aoE '(TEXT|SEEN|GONE)=[^,]*' | cat -v
}
try -jsv ./policy.py
set_conf jsv_url "$PWD/policy.py"
try

library=$SGE_ROOT/util/resources/jsv
file twice.sh <<END
#!/bin/sh
jsv_on_start() { :; }
jsv_on_verify() { [ "\$(jsv_get_param N)" != bad ] || jsv_reject no; jsv_accept; }
. $library/jsv_include.sh
jsv_main
END
file twice.pl <<END
#!/usr/bin/perl -I$library
use JSV ':ALL';
jsv_on_verify(sub { jsv_reject("no\n") if jsv_get_param('N') eq 'bad'; jsv_accept() });
jsv_main();
END
file twice.tcl <<END
#!/usr/bin/tclsh
source $library/jsv_include.tcl
proc jsv_on_verify {} { if {[jsv_get_param N] eq "bad"} { jsv_reject no }; jsv_accept }
jsv_main
END
file twice.own <<'END'
#!/bin/sh
while read -r line; do
  case $line in
    START) echo STARTED && bad=false ;;
    'PARAM N bad') bad=true ;;
    BEGIN) ! $bad || echo RESULT STATE REJECT no; echo RESULT STATE ACCEPT ;;
  esac
done
END
for verifier in twice.*; do
  set_conf jsv_url "$PWD/$verifier"
  for name in bad bad good bad good; do alice qsub -h -N $name -b y true >/dev/null 2>&1; echo $?; done | xargs echo "$verifier"
done
