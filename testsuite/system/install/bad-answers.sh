# A bad answers file is refused with its cause, and leaves no cell.
refused() { printf 'CELL_NAME=third\nSGE_QMASTER_PORT=7444\n%s\n' "$1" >answers && ! "$SGE_ROOT/install_qmaster" -auto answers >said 2>&1 && grep -F "$2" said; }
check 'a port that is too large' 'refused SGE_QMASTER_PORT=70000 "at most 65535"'
check 'an unknown admin user' 'refused ADMIN_USER=nobody-here "no such user"'
check 'a relative path' 'refused DB_SPOOLING_DIR=spool "must start with /"'
check "another cell's spool" 'refused "DB_SPOOLING_DIR=$SGE_ROOT/default" "is not empty"'
check 'a port that is in use' 'refused SGE_QMASTER_PORT=6444 "in use"'
check 'an answer that is needed last' 'refused ADD_TO_RC=maybe "true or false"'
check 'a list without quotes' 'refused "ADMIN_HOST_LIST=node1 node2" "a line of answers failed"'
check 'a user who cannot write there' 'echo CELL_NAME=third >third && ! alice "$SGE_ROOT/install_qmaster" -auto third 2>said && grep "as root" said'
check 'no cell was made' '[[ ! -e $SGE_ROOT/third ]]'
