# A server JSV's standard error is logged, within bounds. That of a client's stays the submitter's.
messages=$SGE_ROOT/default/spool/qmaster/messages
# jsv NAME SHELL_TEXT: a verifier that runs the text for each job.
jsv() {
  printf '#!/bin/sh\nwhile read -r word _; do case $word in\nSTART) echo STARTED ;;\nBEGIN) %s; echo RESULT STATE ACCEPT ;;\nesac; done\n' "$2" |
    file "$1"
}

printf '#!/bin/sh\nprintf "cannot locate Site.pm" >&2\nexit 2\n' | file broken
set_conf jsv_url "$PWD/broken"
check 'one that dies at its start refuses the job' '! alice qsub -h -b y true'
check 'and the cause is logged by then' 'grep "JSV: cannot locate Site.pm$" "$messages"'

jsv talks 'echo "first of $(id -un)" >/dev/stderr; echo second >&2'
set_conf jsv_url "bob@$PWD/talks"
check 'one that talks accepts the job' 'alice qsub -h -b y true'
run sed -n 's/.*|\(W|JSV: \(first\|second\)\)/\1/p' "$messages"

jsv floods 'printf "long%100000s\n" x >&2; seq -f "flood %g" 100000 >&2'
set_conf jsv_url "$PWD/floods"
check 'one that floods does not block' 'alice qsub -h -b y true'
run grep -c 'JSV: flood' "$messages"
run grep -c 'JSV: the rest of its standard error is left out' "$messages"
check 'a long line is cut' 'grep -E "JSV: long {996}$" "$messages"'

jsv closes 'exec 2>&-'
set_conf jsv_url "$PWD/closes"
check 'one without a standard error goes on' 'alice qsub -h -b y true && alice qsub -h -b y true'

jsv own 'echo "to the user" >&2'
MASK="/^[0-9]*$/d" run alice qsub -terse -h -jsv ./own -b y true
