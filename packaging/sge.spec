# `./aimk dist` writes this with its version, and a source RPM. `rpmbuild --rebuild` of that builds against the system's
# own libraries. On RHEL 8 and 9, some of what that needs is in EPEL and CRB (PowerTools).
# With `--define 'built ROOT'` it packages programs that are built already.

%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio
# Examples, and helpers for other languages, do not pull in their interpreters.
%global __requires_exclude_from ^/opt/sge/(arc|doc|examples|mpi|util/resources)/

Name: sge
Version: @VERSION@
Release: @REVISION@%{?dist}
Summary: Grid Engine compatible batch system
License: Unspecified
Source0: sge-%{version}.tar.gz
AutoProv: no
%if %{undefined built}
BuildRequires: gcc, cmake >= 3.18, ninja-build, glibc-devel, hwloc-devel >= 2.1, jansson-devel, libdb-devel, libevent-devel
BuildRequires: libsodium-devel, msgpack-devel, munge-devel, openssl-devel, pam-devel, systemd-devel, zlib-devel
%endif

%description
A replacement for Sun Grid Engine, in /opt/sge.

%package common
Summary: Grid Engine compatible batch system: installer, relay and manual
Requires: coreutils, diffutils, findutils, gawk, grep, sed, tar, gzip, util-linux
Recommends: munge-libs
AutoProv: no
%description common
The parts of /opt/sge that every host needs. /opt/sge/INSTALL says how to
make a cluster.

%package client
Summary: Grid Engine compatible batch system: commands
Requires: sge-common = %{version}-%{release}
Recommends: make
AutoProv: no
%description client
qsub, qstat, qconf, qacct, qmon and the rest, and the web server sge_webd.

%package master
Summary: Grid Engine compatible batch system: master
Requires: sge-client = %{version}-%{release}
AutoProv: no
%description master
sge_qmaster and sge_shadowd. After installing, run /opt/sge/install_qmaster.

%package exec
Summary: Grid Engine compatible batch system: execution host
Requires: sge-client = %{version}-%{release}
AutoProv: no
%description exec
sge_execd, the shepherds and the PAM modules. After installing, run
/opt/sge/install_execd.

%package drmaa
Summary: Grid Engine compatible batch system: DRMAA library
Requires: sge-common = %{version}-%{release}
AutoProv: no
%description drmaa
libdrmaa.so and drmaa.h. A cell's settings.sh names the library in
DRMAA_LIBRARY_PATH.

%prep
%setup -q

%build
%if %{defined built}
cp -R "%{built}" root
%else
cmake -S . -B build -G Ninja -DSGE_STATIC=OFF
ninja -C build
cmake --install build --prefix "$PWD/root" --strip
%endif

%install
packaging/split root
for package in sge-*/; do
  (cd "$package" && find opt/sge -type d -printf '%%%%dir "/%%p"\n' -o -printf '"/%%p"\n') >"${package%%/}.files"
  cp -R "$package/." %{buildroot}
done
install -D -m 644 -t %{buildroot}/etc/profile.d sge.sh sge.csh
mkdir -p %{buildroot}/usr/share/modulefiles
ln -s /opt/sge/util/resources/modules/sge %{buildroot}/usr/share/modulefiles

%post common -f sge-common.postinst
%preun common -f sge-common.prerm
%post client -f sge-client.postinst
%preun client -f sge-client.prerm
%post master -f sge-master.postinst
%preun master -f sge-master.prerm
%post exec -f sge-exec.postinst
%preun exec -f sge-exec.prerm

%files common -f sge-common.files
%config(noreplace) /etc/profile.d/sge.sh
%config(noreplace) /etc/profile.d/sge.csh
/usr/share/modulefiles/sge
%files client -f sge-client.files
%files master -f sge-master.files
%files exec -f sge-exec.files
%files drmaa -f sge-drmaa.files
