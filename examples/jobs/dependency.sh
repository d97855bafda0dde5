#!/bin/sh
# A job that waits for another. Run this one directly:   ./dependency.sh
# It submits array.sh, and a second job that adds up the squares once every task has ended.
set -e

array=$(qsub -terse "$(dirname "$0")/array.sh") # such as 7.1-10:1
qsub -hold_jid "${array%%.*}" -N total -S /bin/sh -cwd -j y -o total.txt <<'END'
awk '{ sum += $1 } END { print sum }' square.*
END
