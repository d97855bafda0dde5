#!/bin/sh
# An array: one script, run once for each task.   qsub array.sh
# Each task writes the square of its number to square.TASK in the current directory.
#$ -N squares
#$ -S /bin/sh
#$ -t 1-10
#$ -cwd -j y -o /dev/null

echo $((SGE_TASK_ID * SGE_TASK_ID)) >"square.$SGE_TASK_ID"
