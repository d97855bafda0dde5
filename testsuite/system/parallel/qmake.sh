# qmake runs a makefile's recipes as tasks, or as jobs, with the results that make alone gives.
alice mkdir -p work/sub
cd work || exit
export TMPDIR=/srv/lab/tmp && mkdir -m 1777 $TMPDIR
file Makefile <<'END'
export FROM_MAKE = it's "exported"
AT_START := $(shell echo $$JOB_ID)
spread: s1 s2 s3 s4 s5 s6 s7 s8
s%:
	@mkdir -p on.$$HOSTNAME; touch on.$$HOSTNAME/$@ seen.$$HOSTNAME; ls on.$$HOSTNAME | wc -l >>busy.$$HOSTNAME; \
	  sleep 0.5; rm on.$$HOSTNAME/$@; echo $$JOB_ID >$@
variables:
	@echo "job $$JOB_ID in $$PWD: $$FROM_MAKE, F=$$F G=$$G X=$(X), make in job '$(AT_START)' '$(shell echo $$JOB_ID)'"
quoting:
	@printf '[%s]' 'a  b' "c'd" \$$HOME '' *.none 'x\y' "1 \
	2"; echo; echo '$(SHELL)' $(notdir $(SHELL)) $(MAKEFILE_LIST)
deep:
	@$(MAKE) --no-print-directory -C sub
	@make -s -j1 -C sub 2>/dev/null
broken:
	@echo to stderr >&2; exit 3
own:
	@SGE_RREQ="-N special -l h_rt=60" sh -c 'echo $$JOB_NAME'
# It outlives its target: GNU make 4.3 ends with 2 if it reaps a recipe just before it handles the interrupt.
slow:
	@trap 'while [ -e $@ ]; do sleep 0.1; done; exit 130' INT; echo half >$@; while :; do sleep 0.1; done
END
file sub/Makefile <<'END'
SHELL := /bin/bash
.SHELLFLAGS := -o pipefail -c
GPATH = nowhere
export HOME = /nonexistent
.ONESHELL:
all:
	@words=(one two)
	@false | true || echo "$${words[1]} in $$(basename "$$PWD") $$HOME, as a task: $${QRSH_PORT:+yes}"
END
file python.mk <<'END'
SHELL = /usr/bin/env python3
all:
	@import os; print(6 * 7, os.environ['JOB_NAME'])
END
export F=f G=g
cleanly() { rm -f s? seen.* busy.*; }

echo '# a parallel job'
run alice qmake -cwd -pe make 4 -- -j 20
echo seen.* "$(sort -u s?)" "at most $(sort -n busy.* | tail -n 1) on a host"
run alice qmake -cwd -v F -pe make 2 -- variables X='1  2'
run alice qmake -cwd -V -pe make 1 -- variables
alice make -s quoting >plain
run alice qmake -cwd -pe make 1 -- quoting
check 'as make itself' 'cmp plain /srv/lab/stdout'
run alice qmake -cwd -pe make 1 -- deep
run alice qmake -cwd -pe make 1 -- -f python.mk
run alice qmake -cwd -pe make 2 -- broken
run alice qmake -pe make 1 -- variables

echo '# within a job'
cleanly
echo 'PATH=$SGE_BINARY_PATH:$PATH; qmake -inherit -- s1 s2 s3 s4 & qmake s5 s6 s7 s8; wait $!' | file job.sh
alice qsub -sync y -cwd -j y -o log -pe make 2 job.sh
cat log
echo seen.* "$(sort -u s?)" "at most $(sort -n busy.* | tail -n 1) on a host"
cleanly
quietly qconf -mattr pe job_is_first_task TRUE make
run alice qmake -cwd -pe make 2 --
echo seen.* "at most $(sort -n busy.* | tail -n 1) on a host"
cleanly
quietly qconf -mattr pe control_slaves FALSE make
run alice qmake -cwd -pe make 2 -- s1 s2
echo "$(find . -name 'seen.*' | wc -l) host"
quietly qconf -mattr pe control_slaves TRUE make
quietly qconf -mattr pe job_is_first_task FALSE make

echo '# a job for each recipe'
cleanly
run alice qmake -cwd -v F,FROM_MAKE=other -- variables
run alice qmake -cwd -- own
run alice qmake -cwd -- -j 8
echo "$(sort -u s? | wc -l) jobs"
run alice qmake -cwd -- broken
run alice qmake -cwd -l h_rt=60,hostname=master -- variables

echo '# interrupted'
for options in '-pe make 2' ''; do
  # shellcheck disable=SC2086
  (set -m && exec python3 -c 'import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); os.setpgid(0, 0); os.execvp(sys.argv[1], sys.argv[1:])' \
    as_user alice qmake -cwd $options -- slow >log 2>&1) &
  await '[[ -s slow ]]'
  kill -INT -- -$!
  wait $!
  echo "status $?, $(ls slow 2>/dev/null || echo 'the target is gone')"
  drained
done

echo '# without --, and mistakes'
run alice qmake variables
run alice qmake -cwd -pe make 2 all
run alice qmake -cwd all -- all
run alice qmake -nosuch --
MASK='s/node[12]/NODE/; s/PATH .*/PATH .../' run alice qmake -cwd -v PATH=/nonexistent -pe make 1 --
run alice env PATH=/nonexistent "$(command -v qmake)" -cwd --

echo '# a recipe that is killed loses its target, as under make'
printf 'half: ; @echo half >$@; sleep 60\nkilled: ; @echo half >$@; kill -9 $$$$\n' | file killed.mk
check 'at a limit, which is named' 'alice qmake -cwd -l h_rt=2 -- -f killed.mk half 2>&1 | grep h_rt && [[ ! -e half ]]'
check 'as a task' '! alice qmake -cwd -pe make 2 -- -f killed.mk killed && [[ ! -e killed ]]'
await '! ls -d $TMPDIR/sge-qmake.*'
