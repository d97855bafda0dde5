# shellcheck shell=sh
# Getting Debian packages: as root, through sudo, or by asking.

# want_packages NAME...: succeeds if they are there afterwards; otherwise prints the command that would get them.
want_packages() {
  command -v dpkg-query >/dev/null || return 0 # on another system, the build says what is missing
  missing=''
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0

  fetch="apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y"
  fetch="$fetch --no-install-recommends$missing"
  if [ "$(id -u)" -eq 0 ]; then
    echo "Installing$missing" >&2
    sh -c "$fetch" >/dev/null && return 0
  elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
    echo "Installing$missing, through sudo" >&2
    sudo sh -c "$fetch" >/dev/null && return 0
  fi
  printf 'Some packages are missing. As root, run:\n  apt-get update && apt-get install -y%s\n' "$missing" >&2
  return 1
}

need_packages() {
  want_packages "$@" || exit 1
}
