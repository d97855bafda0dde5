#!/bin/sh
# The smallest useful job:   qsub simple.sh
# Its output appears as simple.sh.oJOB in your home directory.
#$ -S /bin/sh

date
echo "Job $JOB_ID of $USER ran in $QUEUE on $(uname -n)"
