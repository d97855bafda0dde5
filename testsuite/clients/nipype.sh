# shellcheck shell=bash disable=SC2016
# Nipype runs a workflow job by job, also with a node that fails, and as a graph of -hold_jid.
cp "${BASH_SOURCE[0]%/*}/nipype_flow.py" .
NO_ET=1 NIPYPE_NO_ET=1 alice /usr/bin/python3 nipype_flow.py >log 2>&1 || tail -n 40 log
cat said
drained
grep -r . graph/total
