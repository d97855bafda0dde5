# shellcheck shell=sh
# Telling a site which of its hooks get only some of a job's variables.

# hooks_in NOUN NAME <QCONF_TEXT: a line for each hook that is written user@path, and for each obsolete setting.
hooks_in() {
  awk -v place="$1 $2" '
    { sub(/\r$/, "") }
    sub(/\\$/, "") { line = line $0; next }
    { $0 = line $0; line = "" }
    $1 == "execd_params" && toupper($0) ~ /[ \t,;]STRICT_HOOK_ENV/ { print "strict " place }
    $1 ~ /^(prolog|epilog|(start|stop)_proc_args|(ckpt|migr|restart|clean)_command|(suspend|resume|terminate)_method)$/ {
      key = $1
      sub(/^[ \t]*[^ \t]+[ \t]+/, "")
      if (/(^|,[ \t]*\[[^=]+=[ \t]*|^\[[^=]+=[ \t]*)[^]@\/ ,[]+@[\/$]/) print "hook " place ": " key " " $0
    }'
}

# hooks_of NOUN LIST_OPTION SHOW_OPTION [NAME]: qconf fails for a list that is empty.
hooks_of() {
  { echo "${4:-}" && { qconf "$2" 2>/dev/null || :; }; } | while read -r name; do
    [ -z "$name" ] || SGE_SINGLE_LINE=1 qconf "$3" "$name" </dev/null 2>/dev/null | hooks_in "$1" "$name"
  done
}

# list_hooks FOLDER: those of a folder of save_sge_config.sh, or with an empty name those of the running cluster.
list_hooks() {
  if [ -z "$1" ]; then
    hooks_of configuration -sconfl -sconf global
    hooks_of queue -sql -sq
    hooks_of PE -spl -sp
    hooks_of 'checkpointing environment' -sckptl -sckpt
    return
  fi
  for part in configurations:configuration cqueues:queue pe:PE 'ckpt:checkpointing environment'; do
    for file in "$1/${part%:*}"/*; do
      [ ! -f "$file" ] || hooks_in "${part#*:}" "${file##*/}" <"$file"
    done
  done
}

# tell_of_hooks FOLDER: a site that has set HOOK_ENV knows of it.
tell_of_hooks() {
  if ! global=$(SGE_SINGLE_LINE=1 qconf -sconf 2>&1); then
    echo "Cannot look for hooks that are written user@path; see HOOK_ENV in sge_conf(5): $global" >&2
    return 0
  fi
  found=$(list_hooks "$1")
  if printf '%s\n' "$found" | grep -q '^hook ' && ! printf '%s\n' "$global" | grep -qi '^execd_params.*[ ,;]HOOK_ENV='; then
    echo "These hooks run as another user, and get only some of a job's variables:"
    printf '%s\n' "$found" | sed -n 's/^hook /  /p'
    echo 'Name any others that they need in execd_params; see HOOK_ENV in sge_conf(5).'
  fi
  printf '%s\n' "$found" |
    sed -n 's/^strict \(.*\)/STRICT_HOOK_ENV in the \1 has no effect any more; see HOOK_ENV in sge_conf(5)./p'
}
