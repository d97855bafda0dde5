# shellcheck shell=sh disable=SC2154 # common.sh and ask() set the variables
# Backups. One is a tar file with the cell's `common` directory and spool.dump, the text that spooltool makes.

spooltool() { "$SGE_ROOT/utilbin/$arch/spooltool" "$@"; }
is_file_name() { fits "$1" '[^/]+' 'this is a name within BACKUP_DIR'; }

# The spool comes first, so the accounting files have every job that it no longer has. They may grow meanwhile.
back_up() {
  enter_cell_as_admin
  ask BACKUP_DIR 'The directory for backups' "$SGE_ROOT/backup" is_path
  ask BACKUP_FILE 'The name of the backup' "backup-$(date +%Y%m%d-%H%M%S).tar.gz" is_file_name
  archive=$BACKUP_DIR/$BACKUP_FILE
  [ ! -e "$archive" ] || die "$archive exists already"
  umask 077 # it has the cluster key, and users' scripts
  mkdir -p "$BACKUP_DIR"
  spooltool dump >"$work/spool.dump" || die "cannot dump the spool, which is on the master, $(cat "$common/act_qmaster")"
  echo "$ADMIN_USER" >"$work/admin_user"
  status=0
  as_admin tar -C "$cell" -cf - --warning=no-file-changed --exclude '*.new' common >"$work/backup.tar" || status=$?
  [ "$status" -le 1 ] || die "cannot read $common"
  quietly tar -C "$work" -rf "$work/backup.tar" admin_user spool.dump
  { gzip <"$work/backup.tar" >"$archive.new" && sync "$archive.new" && mv "$archive.new" "$archive"; } ||
    { rm -f "$archive.new" && die "cannot write $archive"; }
  umask 022
  echo "The backup is $archive"
}

unpack_backup() {
  ask BACKUP_DIR 'The directory for backups' "$SGE_ROOT/backup" is_path
  newest=$(find "$BACKUP_DIR" -maxdepth 1 -name 'backup-*.tar.gz' -printf '%f\n' 2>/dev/null | sort | tail -n 1)
  [ -z "$answers" ] || [ -n "${BACKUP_FILE:-}$newest" ] ||
    die "$BACKUP_DIR has no backup-*.tar.gz; name the backup in BACKUP_FILE"
  ask BACKUP_FILE 'The name of the backup' "$newest" is_file_name
  archive=$BACKUP_DIR/$BACKUP_FILE
  mkdir "$work/backup"
  quietly tar -C "$work/backup" -xpf "$archive"
  [ -f "$work/backup/spool.dump" ] || die "$archive was not made by inst_sge -bup"
  grep -qxF "common='$common'" "$work/backup/common/sgemaster" || die "$archive is the backup of another cell than $cell"
  ADMIN_USER=$(cat "$work/backup/admin_user")
  problem=$(is_admin_user "$ADMIN_USER") || die "the admin user $ADMIN_USER: $problem"
}

# Files that are there stay: accounting has grown since, and the key may have been replaced.
restore_files() {
  for directory in "$cell" "$common" "$cell/spool"; do make_directory "$directory" 755; done
  for file in bootstrap cluster_key; do as_admin test -s "$common/$file" || as_admin rm -f "$common/$file"; done
  tar -C "$work/backup" -cf "$work/common.tar" common
  as_admin tar -C "$cell" -xpf - --skip-old-files --no-same-owner <"$work/common.tar" || die "cannot write in $common"
  enter_cell
  make_directory "$(bootstrap_value qmaster_spool_dir)" 755
  make_directory "$(bootstrap_value spooling_params)" 700
}

restore() {
  unpack_backup
  restore_files
  ! qconf -sh >/dev/null 2>&1 || die "qmaster runs; first stop it with qconf -km"
  quietly "$common/sgemaster" -qmaster stop # systemd may be trying to start it
  replaced=$BACKUP_DIR/replaced-$(date +%Y%m%d-%H%M%S).dump
  if (umask 077 && { spooltool dump >"$replaced" || spooltool salvage >"$replaced"; }) 2>/dev/null; then
    echo "The spool as it was is kept in $replaced"
  else
    rm -f "$replaced"
  fi
  quietly spooltool load "$work/backup/spool.dump"
  "$SGE_ROOT/utilbin/$arch/gethostname" -name | replace_file act_qmaster 644
  echo "$archive is restored. To start the master: $common/sgemaster start"
}
