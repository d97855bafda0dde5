# shellcheck shell=sh disable=SC2154 # inst_sge sets `here` and `answers`
# shellcheck disable=SC2034 # the modules read each other's variables
# What the parts of the installer share.

die() {
  echo "inst_sge: $*" >&2
  exit 1
}

warn() { echo "inst_sge: warning: $*" >&2; }

# The shell may have read the settings of another cluster.
forget_other_cluster() {
  [ "$(cat "${SGE_ROOT:-}/${SGE_CELL:-default}/common/cluster_name" 2>/dev/null)" != "${SGE_CLUSTER_NAME:-}" ] ||
    unset SGE_CLUSTER_NAME
  is_own_root "${SGE_ROOT:-$here}" >/dev/null || unset SGE_ROOT
}

# Keys of Grid Engine's templates that have nothing to do here.
foreign_keys='SGE_(JMX|JVM|ADDITIONAL|ENABLE)_.*|(CSP|WIN|WINDOWS|DB_SPOOLING)_.*|PAR_EXECD_INST_COUNT|SHELL_NAME|TAR'
foreign_keys="$foreign_keys|COPY_COMMAND|SET_FILE_PERMS|RESCHEDULE_JOBS|EXEC_HOST_LIST_RM|REMOVE_RC|SGE_CELL"

# warn_of_unknown_keys FILE TEXT: but for variables that the file itself uses.
warn_of_unknown_keys() {
  for key in $(printf '%s\n' "$2" | sed -n 's/^[[:space:]]*\([A-Z][A-Z0-9_]*\)=.*/\1/p' | grep -vxE "$foreign_keys"); do
    grep -q "^# $key=" "$here/util/install_modules/inst_template.conf" || printf '%s\n' "$2" | grep -qE "[$][{]?$key" ||
      warn "$1: $key is no key of inst_template.conf, and is ignored"
  done
}

# read_answers FILE: as Windows saves it, too.
read_answers() {
  if [ -d "$1" ] || [ ! -r "$1" ]; then die "cannot read $1"; fi
  text=$(LC_ALL=C sed -e "1s/^$(printf '\357\273\277')//" -e 's/\r$//' -e 's/\r/\n/g' "$1")
  problem=$(printf '%s\n' "$text" | sh -n 2>&1) || die "$1: $problem"
  problem=$(printf '%s\n' "$text" | grep -nE '^[[:space:]]*[A-Z_]+[[:space:]]+=') &&
    die "$1: line $problem: no blank may stand before the ="
  warn_of_unknown_keys "$1" "$text"
  trap 'echo "inst_sge: a line of $answers failed as a command; a value with blanks needs quotes" >&2' EXIT
  set +u
  eval "$text"
  set -u
  trap - EXIT
  for key in ADD_TO_RC MAP_GPUS; do # these are asked last
    (ask "$key" '' false is_boolean) || exit
  done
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
      read -r reply || die "no answers; -auto FILE takes them from a file, and -auto /dev/null takes the defaults"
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

is_own_root() {
  is_path "$1" || return
  [ "$(cd "$1" 2>/dev/null && pwd -P)" = "$(cd "$here" && pwd -P)" ] || { echo "this installer belongs to $here" && return 1; }
}

# ranges_overlap A B: each like 100-199,300.
ranges_overlap() {
  awk -v a="$1" -v b="$2" 'BEGIN {
    for (i = split(a, x, /[, ]+/); i; i--) for (j = split(b, y, /[, ]+/); j; j--) {
      m = split(x[i], p, "-"); n = split(y[j], q, "-")
      if (p[1] + 0 && p[1] + 0 <= q[n] + 0 && q[1] + 0 <= p[m] + 0) exit 0
    }
    exit 1 }'
}

choose_cell() {
  ask SGE_ROOT 'The directory of this installation (SGE_ROOT)' "$here" is_own_root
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
