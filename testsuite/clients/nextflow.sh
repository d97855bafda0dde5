# shellcheck shell=bash disable=SC2016
# The command lines of Nextflow, and the fields that it reads.
cp "${BASH_SOURCE[0]%/*}/lines.py" .
run alice python3 lines.py nextflow
