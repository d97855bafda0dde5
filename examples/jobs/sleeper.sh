#!/bin/sh
# Sleeps, for trying out a cluster:   qsub sleeper.sh [SECONDS]
#$ -N Sleeper
#$ -S /bin/sh

seconds=${1:-60}
echo "Job $JOB_ID sleeps for $seconds s on $(uname -n), from $(date)"
sleep "$seconds"
echo "It woke at $(date)"
