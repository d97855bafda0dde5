# Submitting and controlling jobs, and reading their output, as qsub, qhold, qdel, qresub and qlog would.
# needs: python3-jsonschema
# shellcheck source=testsuite/system/web/web.bash
source "${BASH_SOURCE[0]%/*}/web.bash"
write_shared_wait_script
chmod 700 /srv/home/carol
add_project ocean 0 0 && qconf -au bob crew >/dev/null 2>&1 && add_project closed 0 0 crew
printf 'jcname short\nl_hard {+}h_rt=600\n' >short.jc && quietly qconf -Ajc short.jc
file /srv/lab/policy.sh <<'END'
#!/bin/bash
jsv_on_start() { :; }
jsv_on_verify() {
  if [ "$(jsv_get_param N)" = unwanted ]; then jsv_reject 'not here'; return; fi
  jsv_sub_add_param ac checked "$(jsv_get_param USER)"
  jsv_correct
}
. "$SGE_ROOT/util/resources/jsv/jsv_include.sh"
jsv_main
END
play control.py
