# shellcheck shell=bash disable=SC2016
# The command lines of Kaldi's queue.pl, and the fields that it reads.
cp "${BASH_SOURCE[0]%/*}/lines.py" .
add_complex "gpu gpu INT <= YES JOB 0 0" "ram_free ram_free MEMORY <= YES JOB 0 0"
quietly qconf -mattr exechost complex_values gpu=1,ram_free=1G node1
{ await "test -e stop"; master=$(qmaster_pid); kill "$master"; await "! kill -0 $master"; touch stopped; } &
run alice python3 lines.py kaldi
