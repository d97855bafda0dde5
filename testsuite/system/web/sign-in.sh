# Links, cookies and tokens: who gets in, with which rights, and for how long.
# needs: python3-jsonschema openssl
# shellcheck source=testsuite/system/web/web.bash
source "${BASH_SOURCE[0]%/*}/web.bash"
check 'qmon names sge_webd when none runs' '! alice qmon -print >link 2>said && test ! -s link && grep sge_webd said'
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=master -addext subjectAltName=DNS:master \
  -keyout /srv/lab/web.key -out /srv/lab/web.crt 2>/dev/null
play sign_in.py
