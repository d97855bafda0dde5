# shellcheck shell=sh
# Getting packages, with apt or dnf: as root, through sudo, or by asking. They go by their Debian names.

# The name on RHEL and its rebuilds, with EPEL and CRB (PowerTools) enabled.
dnf_name() {
  case $1 in
    libc6-dev) echo glibc-devel ;;
    libcunit1-dev) echo CUnit-devel ;;
    libdb5.3-dev) echo libdb-devel ;;
    libevent-dev) echo libevent-devel ;;
    libpam0g-dev) echo pam-devel ;;
    libsodium-dev) echo libsodium-devel ;;
    libssl-dev) echo openssl-devel ;;
    zlib1g-dev) echo zlib-devel ;;
    libclang-rt-dev) echo compiler-rt ;;
    *-dev) name=${1#lib} && echo "${name}el" ;;
    clang-format | clang-tidy) echo clang-tools-extra ;;
    flake8) echo python3-flake8 ;;
    libperl-critic-perl) echo perl-Perl-Critic ;;
    shellcheck) echo ShellCheck ;;
    *) echo "$1" ;;
  esac
}

# want_packages NAME...: succeeds if they are there afterwards; otherwise prints the command that would get them.
want_packages() {
  missing=''
  if [ -e /etc/debian_version ]; then
    for package; do
      [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
    done
    advice="apt-get update && apt-get install -y$missing"
    fetch="apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y"
    fetch="$fetch --no-install-recommends$missing"
  elif command -v dnf >/dev/null; then
    for package; do
      rpm --quiet -q --whatprovides "$(dnf_name "$package")" || missing="$missing $(dnf_name "$package")"
    done
    advice="dnf install -y$missing    # some are in EPEL and CRB (PowerTools)"
    fetch="dnf -q install -y$missing"
  fi # on another system, the build says what is missing
  [ -n "$missing" ] || return 0

  if [ "$(id -u)" -eq 0 ]; then
    echo "Installing$missing" >&2
    sh -c "$fetch" >/dev/null && return 0
  elif command -v sudo >/dev/null && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
    echo "Installing$missing, through sudo" >&2
    sudo sh -c "$fetch" >/dev/null && return 0
  fi
  printf 'Some packages are missing. As root, run:\n  %s\n' "$advice" >&2
  return 1
}

need_packages() {
  want_packages "$@" || exit 1
}

# With the libraries that the product is built against.
need_compiler() {
  need_packages gcc libc6-dev cmake ninja-build libdb5.3-dev libevent-dev libhwloc-dev libjansson-dev libmsgpack-dev \
    libmunge-dev libpam0g-dev libsodium-dev libssl-dev libsystemd-dev zlib1g-dev
}
