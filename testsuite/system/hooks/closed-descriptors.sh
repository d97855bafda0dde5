# A client's JSV is heard although qsub has neither input nor output.
file jsv.sh <<'EOF'
#!/bin/sh
jsv_on_start() { :; }
jsv_on_verify() { jsv_set_param N verified; jsv_correct ''; }
. "$SGE_ROOT/util/resources/jsv/jsv_include.sh"
jsv_main
EOF
alice sh -c 'qsub -h -jsv ./jsv.sh -b y true <&- >&-' 2>/dev/null
detail 1 job_name
