# shellcheck shell=sh disable=SC2154 # inst_sge sets `here` and `answers`
# shellcheck disable=SC2034 # the modules read each other's variables
# What the parts of the installer share.

die() {
  echo "inst_sge: $*" >&2
  exit 1
}

# read_answers FILE: as Windows saves it, too.
read_answers() {
  if [ ! -f "$1" ] || [ ! -r "$1" ]; then die "cannot read $1"; fi
  text=$(LC_ALL=C sed -e "1s/^$(printf '\357\273\277')//" -e 's/\r$//' "$1")
  problem=$(printf '%s\n' "$text" | sh -n 2>&1) || die "$1: $problem"
  problem=$(printf '%s\n' "$text" | grep -nE '^[[:space:]]*[A-Z_]+[[:space:]]+=') &&
    die "$1: line $problem: no blank may stand before the ="
  set +u
  eval "$text"
  set -u
}

# ask VARIABLE QUESTION DEFAULT [CHECK]: sets the variable from the answers file, the environment, the user or
# the default. CHECK gets the value, and says what is wrong with it.
ask() {
  eval "value=\${$1:-}"
  case $value in '' | Please*) value=$3 ;; esac # Grid Engine's template has prompts in the place of values
  while :; do
    reply=''
    if [ -z "$answers" ]; then
      printf '%s [%s]: ' "$2" "$value"
      read -r reply || die "no answer; use -auto FILE for an unattended installation"
    fi
    problem=$("${4:-:}" "${reply:-$value}") && break
    [ -z "$answers" ] || die "$1=\"$value\": $problem"
    echo "$problem"
  done
  eval "$1=\${reply:-\$value}"
}

# fits VALUE REGEX PROBLEM
fits() {
  printf '%s\n' "$1" | grep -qxE -- "$2" && return
  echo "$3"
  return 1
}
is_name() { fits "$1" '[A-Za-z0-9][A-Za-z0-9_.-]*' 'a name has letters, digits, and _ . -'; }
is_path() { fits "$1" "/[^'\\\\:!]*" "a path must start with /, and have none of ' \\ : !"; }
is_boolean() { fits "$1" 'true|false|[yYnN]|yes|no|TRUE|FALSE' 'the answer is true or false'; }
is_port() {
  fits "$1" '[1-9][0-9]{0,4}' 'a port is a number' || return
  [ "$1" -le 65535 ] || { echo 'a port is at most 65535' && return 1; }
}
is_true() { fits "$1" 'true|[yY]|yes|TRUE' '' >/dev/null; }

choose_cell() {
  ask SGE_ROOT 'The directory of this installation (SGE_ROOT)' "$here" is_path
  [ "$(cd "$SGE_ROOT" 2>/dev/null && pwd -P)" = "$(cd "$here" && pwd -P)" ] ||
    die "SGE_ROOT is $SGE_ROOT, but this installer belongs to $here"
  ask CELL_NAME 'The name of the cell' "${SGE_CELL:-default}" is_name
  SGE_CELL=$CELL_NAME
  cell=$SGE_ROOT/$SGE_CELL
  common=$cell/common
  arch=$("$SGE_ROOT/util/arch")
  PATH=$SGE_ROOT/bin/$arch:$PATH
  export SGE_ROOT SGE_CELL
  [ -x "$SGE_ROOT/bin/$arch/qconf" ] || die "$SGE_ROOT has no commands for $arch; they are in the package sge-client"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
}

# need_program NAME PACKAGE
need_program() { [ -x "$SGE_ROOT/bin/$arch/$1" ] || die "$SGE_ROOT has no $1; install the package $2"; }

bootstrap_value() {
  sed -n "s/^$1  *//p" "$common/bootstrap"
}

# The cell's own values count from here on, whatever the answers said.
enter_cell() {
  [ -e "$common/bootstrap" ] ||
    die "there is no cell in $cell; run install_qmaster on the master first, and share or copy its $common"
  [ -n "$(bootstrap_value cluster_id)" ] || die "$cell belongs to another Grid Engine; choose another cell name"
  [ -e "$common/settings.sh" ] || die "the cell in $cell is not complete; run install_qmaster again"
  # shellcheck source=/dev/null
  . "$common/settings.sh"
  host=$("$SGE_ROOT/utilbin/$arch/gethostname" -aname)
}

# For work on the files of a cell that is installed.
enter_cell_as_admin() {
  enter_cell
  ADMIN_USER=$(stat -c %U "$common/bootstrap")
}

# quietly COMMAND...: shows its output only if it fails, and then ends the installation.
quietly() {
  output=$("$@" 2>&1) || die "$* failed: $output"
}
