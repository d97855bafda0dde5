# shellcheck shell=bash disable=SC2016
# R's batchtools maps a function over jobs with its own template, finds the one that fails, and kills one.
cp "${BASH_SOURCE[0]%/*}/batchtools.R" .
alice Rscript batchtools.R >said 2>log || tail -n 40 log
cat said
drained
