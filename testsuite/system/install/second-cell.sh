# A second cell, installed from a shell that has the first one's settings. The installer warns of what looks wrong.
# nodes: 1
for directory in /etc/init.d /etc/rc?.d; do mount -t tmpfs none "$directory" || exit; done
first=/etc/init.d/sgemaster.p6444
echo ADD_TO_RC=true >at-boot
quietly "$SGE_ROOT/install_qmaster" -auto at-boot
cp $first before
printf '%s\n' CELL_NAME=two BASE=7000 'SGE_QMASTER_PORT=$BASE' ADMIN_MALE=bob CSP_STATE=x GID_RANGE=1990-2001 ADD_TO_RC=true >two
check 'it installs' '"$SGE_ROOT/install_qmaster" -auto two 2>said'
run cat said "$SGE_ROOT/two/common/cluster_name"
printf '%s\n' CELL_NAME=three SGE_QMASTER_PORT=7100 SGE_CLUSTER_NAME=p6444 ADD_TO_RC=true >three
chmod o+w "$SGE_ROOT"
installer=$SGE_ROOT/install_qmaster
SGE_ROOT=/srv/old run "$installer" -auto three
check "the first cell's boot script stays" 'cmp before $first && ls /etc/init.d/sgemaster.p7000'
