# shellcheck shell=bash disable=SC2016
# The fields of the accounting file that Open XDMoD reads.
cp "${BASH_SOURCE[0]%/*}/lines.py" .
add_project lab
add_complex "gpu gpu INT <= YES JOB 0 0" "ram_free ram_free MEMORY <= YES JOB 0 0"
quietly qconf -mattr exechost complex_values gpu=1,ram_free=1G node1
run alice python3 lines.py xdmod
