#!/bin/sh
# A stop procedure: removes what startmpi.sh made.
rm -f "$TMPDIR/machines" "$TMPDIR/rsh" "$TMPDIR/ssh" "$TMPDIR/hostname"
