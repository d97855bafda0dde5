# shellcheck shell=sh disable=SC2154 # common.sh sets the variables
# Rotating the cluster key. The file's first line is offered, and any is accepted. Daemons read it when they start.

read_keys() {
  enter_cell_as_admin
  keys=$(as_admin cat "$common/cluster_key") || die "cannot read $common/cluster_key"
}

add_key() {
  read_keys
  [ "$(echo "$keys" | wc -w)" -lt 4 ] || die "there are four keys already; first run inst_sge -drop-old-keys"
  { random_hex 32 && echo && echo "$keys"; } | replace_file cluster_key 600
  cat <<END
There is a new key. No job is harmed by what follows:
  1. On the master:         $common/sgemaster restart
  2. On every host:         $common/sgerelayd restart
  3. On execution hosts:    $common/sgeexecd restart
  4. On the master:         $SGE_ROOT/inst_sge -drop-old-keys
END
}

drop_old_keys() {
  read_keys
  echo "$keys" | awk 'NF { print $1; exit }' | replace_file cluster_key 600
  if "$common/sgemaster" status | grep -q '^sge_qmaster runs'; then
    "$common/sgemaster" -qmaster restart
    echo 'Only the newest key is accepted. A host that still has another shows as unknown in qstat -f.'
  else
    echo 'Only the newest key is left. It takes effect when qmaster is restarted.'
  fi
}
