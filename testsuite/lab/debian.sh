# shellcheck shell=bash
# The releases of Debian that the lab makes systems of.

# codename_of RELEASE
codename_of() {
  case $1 in 11) echo bullseye ;; 12) echo bookworm ;; 13) echo trixie ;; *) return 1 ;; esac
}

this_release() { cut -d. -f1 /etc/debian_version; }

# shellcheck disable=SC2016 # apt expands this, not the shell
debian_mirror() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p; }

# bootstrap RELEASE DIR [PACKAGE...]: the least system, from the mirror that apt uses here. It starts no services.
bootstrap() {
  local mirror
  [[ $(debian_mirror) ]] || apt-get update >/dev/null
  mirror=$(debian_mirror)
  [[ $mirror ]] || { echo 'apt knows no Debian mirror' >&2 && return 1; }
  # In a mount namespace, so that an interrupt leaves nothing mounted there.
  unshare --mount debootstrap --variant=minbase "$(codename_of "$1")" "$2" "$mirror" >"$2.log" || { tail "$2.log" >&2 && return 1; }
  rm "$2.log"
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$2/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/lab"
  cp /etc/hosts "$2/etc"
  chroot "$2" apt-get -qq update || return
  (($# == 2)) || DEBIAN_FRONTEND=noninteractive chroot "$2" apt-get -qq install -y --no-install-recommends "${@:3}" &>"$2.log" ||
    { tail "$2.log" >&2 && return 1; }
}
