# A refusal shows the value and its place, a probable mistake gets a warning, and no address steers the mailer.
on_terminal() { alice script -qec "$*" /dev/null | tr -d '\r'; }
printf '#$ -h -q all.q\n#$ -l mf=4Gx\n' | file size.sh
printf '#$ -h -q short.q\n' | file queue.sh
printf '#$ -h -l h_vmem=4GB, h_rt=2h, s_rt=1h30m\n' | file units.sh
printf '#!/bin/sh\n#SBATCH -c 4\n' | file slurm.sh
run alice qsub size.sh
run alice qsub queue.sh
run on_terminal qsub -l h_rt=24:00 -b y true
run alice qsub units.sh
detail 1 'hard resource_list'
run alice qsub -h slurm.sh
run alice sh -c 'qsub -terse -h slurm.sh 2>&1'
run alice qsub -hold_jid alig -h -b y true
run on_terminal qsub -hold_jid units.sh,alig -b y true
run on_terminal qalter -hold_jid alig 4

# With -b y, a script is found from any directory and under any name.
alice mkdir "it's here"
printf '#!/bin/sh\n#$ -b y -j y -o place\necho "$0"\n' | file "it's here/run.sh"
run alice qsub -sync y "it's here/run.sh"
run cat place

printf '#!/bin/sh\necho "$3" >>/srv/mail/to\n' | file mailer
install -d -m 1777 /srv/mail
set_conf mailer /srv/home/alice/mailer
quietly alice qsub -m b -M $'-oQ/tmp,|cat,/tmp/box,a@b\nBcc: c@d,$USER@post,<last@example.org>' -b y true
await 'grep last /srv/mail/to'
run cat /srv/mail/to
