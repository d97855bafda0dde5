# A second cell, from typed answers, with bob as its admin user.
unset SGE_CELL SGE_QMASTER_PORT SGE_EXECD_PORT SGE_CLUSTER_NAME
{ printf '%s\n' '' second bob 'not a port' 7444 && yes '' | head -n 12 && echo false; } >typed
check 'the installation succeeds' '"$SGE_ROOT/install_qmaster" <typed >dialogue'
check 'a bad answer is explained and asked again' 'grep "a port is a number" dialogue'
source "$SGE_ROOT/second/common/settings.sh"
check 'install_execd succeeds' 'printf "\n\n\nfalse\n" | "$SGE_ROOT/install_execd"'
set_queue load_thresholds NONE
check 'qmaster runs as bob' '[[ $(ps -o user= -p "$(<"$SGE_ROOT/second/spool/qmaster/qmaster.pid")") == bob ]]'
check 'only bob can read the key' '[[ $(stat -c "%U %a" "$SGE_ROOT/second/common/cluster_key") == "bob 600" ]]'
check 'bob is a manager' 'bob qconf -ao carol'
check 'a job runs as its owner' 'alice qsub -sync y -cwd -b y -o who id -un && [[ $(<who) == alice ]]'
check "the host's slots are its processors" 'qconf -sq all.q | grep -F "[master=$(nproc)]"'
check 'no local configuration was written' '! qconf -sconfl'
check 'tcsh can use the cell' 'tcsh -f -c "source $SGE_ROOT/second/common/settings.csh; qconf -sql"'
