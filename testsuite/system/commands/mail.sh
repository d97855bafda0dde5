# The letters about jobs that are suspended, killed or in error have the subjects and the lines of 8.1.9's.
mkdir -m 777 letters
file mailer <<'END'
#!/bin/sh
cat >"/srv/home/alice/letters/$2"
END
set_conf mailer "$PWD/mailer"
letter() { await "[[ -s 'letters/$1' ]]" && echo "-- $1"; }
alice qsub -N a -m as -q all.q@node1 -b y 'touch started; exec sleep 600' >/dev/null
await '[[ -e started ]]'
quietly qmod -sj 1 && letter 'Job 1 (a) Suspended'
quietly qmod -usj 1 && letter 'Job 1 (a) Continued'
quietly qdel 1 && letter 'Job 1 (a) Killed' && letter 'Job 1 (a) Aborted'
MASK='s/(CPU|vmem)( *= ).*/\1\2USAGE/' run cat 'letters/Job 1 (a) Aborted'
alice qsub -N b -m a -q all.q@node1 -o /nosuch/out -b y true >/dev/null
letter 'Job 2 (b) Set in error state'
run cat 'letters/Job 2 (b) Set in error state'
