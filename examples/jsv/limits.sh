#!/bin/sh
# A job submission verifier: jobs without a run time get an hour, and parallel ones reserve their slots.
# Try it with `qsub -jsv limits.sh`, or for every job set jsv_url in `qconf -mconf`.

jsv_on_start() { :; }

jsv_on_verify() {
  [ "$(jsv_sub_is_param l_hard h_rt)" = true ] || jsv_sub_add_param l_hard h_rt 3600
  [ "$(jsv_is_param pe_name)" = false ] || jsv_set_param R y
  jsv_correct 'the defaults of this site were added'
}

# shellcheck source=dist/util/resources/jsv/jsv_include.sh
. "$SGE_ROOT/util/resources/jsv/jsv_include.sh"
jsv_main
