# shellcheck shell=bash disable=SC2016,SC2034 # expect reads the variables
# That a release needs nothing which RHEL 8 lacks.

# Such a host has these, by the names that an RPM gives them.
libraries='(ld-linux[-a-z0-9]*|libc|libdl|libm|libpthread|libutil|libpam|libsystemd)\.so\.[0-9]'
versions='GLIBC_2\.([2-9]|1[0-9]|2[0-8])(\.[0-9]+)?|LIBSYSTEMD_(2[0-2][0-9]|23[0-9])|LIBPAM_((EXTENSION|MODUTIL)_)?1\.[01]'
packages='/bin/(ba)?sh|coreutils|diffutils|findutils|gawk|grep|gzip|sed|tar|util-linux'
rpm_itself='rtld\(GNU_HASH\)|rpmlib\((CompressedFileNames|FileDigests|PayloadFilesHavePrefix)\) .*'

programs_in() { find "$1" -type f -exec sh -c 'for file; do [ "$(head -c 4 "$file")" != "$0" ] || echo "$file"; done' $'\177ELF' {} + 2>/dev/null; }

# list_needs ROOT REGEX: "FILE NEED" for each line of objdump that matches.
list_needs() {
  local file
  programs_in "$1" | while read -r file; do objdump -p "$file" | awk -v file="$file" "/$2/ { print file, \$NF }"; done
}

# load_with GLIBC FILE: binds every symbol of the file, as the real glibc 2.28 would, but for those of PAM and libsystemd.
load_with() {
  ! LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 "$1"/lib64/ld-2.28.so --inhibit-cache --library-path "$1/lib64" "$2" 2>&1 |
    grep -E 'undefined symbol|not found' | grep -F "$2" | grep -v 'symbol: \(sd\|pam\)_'
}

# check_tarball ROOT GLIBC
check_tarball() {
  local root=$1 glibc=$2 name
  expect 'the tarball has the programs' '(($(programs_in "$root" | wc -l) >= 40))'
  expect 'they load only libc, PAM and libsystemd' \
    'list_needs "$root" " NEEDED " >needs && grep libpam needs && ! grep -vE " $libraries$" needs'
  expect 'no symbol is newer than glibc 2.28 or systemd 239' \
    'list_needs "$root" "^ +0x.* 0x" >needs && grep -c LIBSYSTEMD needs && ! grep -vE " ($versions)$" needs'
  expect 'glibc 2.28 binds all their symbols' 'for name in $(programs_in "$root"); do load_with "$glibc" "$name" || exit; done | (! grep .)'
  expect 'and runs a command' '"$glibc"/lib64/ld-2.28.so --library-path "$glibc/lib64" "$root"/bin/*/qstat -help | grep usage'
  expect 'the commands load only libc' '! list_needs "$root"/bin " NEEDED " | grep /q | grep -vE "qacct| (libc\.|ld-)"'
  for name in db5.3 hwloc jansson libevent libsodium msgpack-c openssl zlib; do
    expect "the licence of $name is there" 'grep -i copyright "$root/3rd_party/$name"'
  done
}

# check_rpms DIR ROOT
check_rpms() {
  local binaries=("$1"/*."$(uname -m)".rpm) root=$2 rpm=(rpm --root "$PWD/empty")
  expect 'there is an RPM for each Debian package' \
    'diff <(rpm -qp --qf "%{NAME}\n" "${binaries[@]}") <(basename -a release/*.deb | cut -d_ -f1)'
  expect 'RHEL 8 and 9 have all that they require' \
    '! rpm -qp --requires "${binaries[@]}" |
      grep -vxE "$libraries\(($versions)?\)\(64bit\)|$packages|$rpm_itself|(config\()?sge-[a-z]+\)? = .*"'
  expect 'they install into an empty root' '"${rpm[@]}" -i --nodeps --noscripts "${binaries[@]}" && "${rpm[@]}" -Va --nodeps'
  expect 'with the files of the tarball' 'diff -r --no-dereference "$root" empty/opt/sge'
  expect 'and leave none behind' \
    '"${rpm[@]}" -e --nodeps --noscripts sge-{common,client,master,exec,drmaa} && ! find empty/{opt,etc,usr/share} ! -type d | grep . && ! ls empty/opt/sge'
}
