#!/bin/sh
# startmpi.sh [-catch_rsh] [-catch_hostname] [-unique] [-intel] PE_HOSTFILE: a start procedure.
# Writes $TMPDIR/machines, with a line for each slot, or with -unique for each host.
#   -catch_rsh       rsh and ssh in the job become qrsh -inherit
#   -catch_hostname  hostname in the job prints the name that the host file has
#   -intel           Intel MPI launches through qrsh
set -eu

here=$(dirname "$0") unique=0
while [ $# -gt 1 ]; do
  case $1 in
    -catch_rsh) ln -sf "$here/rsh" "$TMPDIR/rsh" && ln -sf "$here/rsh" "$TMPDIR/ssh" ;;
    -catch_hostname) ln -sf "$here/hostname" "$TMPDIR/hostname" ;;
    -unique) unique=1 ;;
    -intel) echo I_MPI_HYDRA_BOOTSTRAP=sge >>"$SGE_JOB_SPOOL_DIR/environment" ;;
    *) echo "$0: unknown option $1" >&2 && exit 1 ;;
  esac
  shift
done
[ -r "${1-}" ] || { echo "$0: the last argument must be \$pe_hostfile" >&2 && exit 1; }
awk -v unique=$unique '{ for (n = unique ? !seen[$1]++ : $2; n > 0; n--) print $1 }' "$1" >"$TMPDIR/machines"
