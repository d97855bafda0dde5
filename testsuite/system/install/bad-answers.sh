# A bad answers file is refused with its cause, and leaves no cell.
refused() { printf 'CELL_NAME=third\n%s\n' "$1" >answers && ! "$SGE_ROOT/install_qmaster" -auto answers >said 2>&1 && grep -F "$2" said; }
check 'a port that is too large' 'refused SGE_QMASTER_PORT=70000 "at most 65535"'
check 'an unknown admin user' 'refused ADMIN_USER=nobody-here "no such user"'
check 'a relative path' 'refused DB_SPOOLING_DIR=spool "must start with /"'
check "another cell's spool" 'refused "DB_SPOOLING_DIR=$SGE_ROOT/default" "is not empty"'
check 'no cell was made' '[[ ! -e $SGE_ROOT/third ]]'
