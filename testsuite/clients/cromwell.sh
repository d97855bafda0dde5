# shellcheck shell=bash disable=SC2016
# The command lines of Cromwell, and the fields that it reads.
cp "${BASH_SOURCE[0]%/*}/lines.py" .
add_project lab
run alice python3 lines.py cromwell
