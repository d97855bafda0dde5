# Events are numbered and can be resumed. Large, broken, many and slow requests keep nobody else from being served.
# needs: python3-jsonschema
# shellcheck source=testsuite/system/web/web.bash
source "${BASH_SOURCE[0]%/*}/web.bash"
add_user alice
ulimit -n 4096
quietly sge_webd -listen 127.0.0.1:9465 -log /srv/lab/second.log
play streams.py
