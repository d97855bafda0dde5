#!/bin/sh
# Writes a line each second, to be watched with qlog -f or in a browser:   qsub counter.sh [LINES]
#$ -N counter
#$ -S /bin/sh
#$ -j y

for line in $(seq "${1:-300}"); do
  echo "$(date +%T) line $line of job $JOB_ID"
  sleep 1
done
