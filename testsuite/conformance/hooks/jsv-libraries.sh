# One policy in Perl and in Tcl, as a client's JSV and as the server's. Changes count with ACCEPT too.
file policy.pl <<'END'
#!/usr/bin/perl
use strict;
use lib "$ENV{SGE_ROOT}/util/resources/jsv";
use JSV qw(:DEFAULT jsv_send_env jsv_is_param jsv_get_param jsv_sub_is_param jsv_sub_get_param);
jsv_on_start(sub { jsv_send_env() });
jsv_on_verify(sub {
  my %params = jsv_get_param_hash();
  my %env = jsv_get_env_hash();
  return jsv_reject("no $params{N} here") if $params{N} eq 'bad';
  return jsv_reject_wait('later') if jsv_is_param('A') && jsv_get_param('A') eq 'wait';
  jsv_set_param('N', join '_', 't', $params{l_hard}{h_rt}, jsv_sub_get_param('l_hard', 'h_rt'), keys %{$params{q_hard}});
  jsv_sub_del_param('l_hard', 'h_rt');
  jsv_sub_add_param('l_soft', 'arch', 'any') unless jsv_sub_is_param('l_soft', 'arch');
  jsv_del_param('q_hard');
  jsv_mod_env('TEXT', "<$env{TEXT}>");
  jsv_add_env('COPY', jsv_get_env('TEXT'));
  jsv_del_env('GONE') if jsv_is_env('GONE');
  jsv_accept('fine');
});
jsv_main();
END
file policy.tcl <<'END'
#!/usr/bin/tclsh
source $env(SGE_ROOT)/util/resources/jsv/jsv_include.tcl
proc jsv_on_start {} { jsv_send_env }
proc jsv_on_verify {} {
  if {[jsv_get_param N] eq "bad"} { return [jsv_reject "no [jsv_get_param N] here"] }
  if {[jsv_is_param A] && [jsv_get_param A] eq "wait"} { return [jsv_reject_wait later] }
  jsv_set_param N t_[jsv_sub_get_param l_hard h_rt]_[jsv_get_param q_hard]
  jsv_sub_del_param l_hard h_rt
  if {![jsv_sub_is_param l_soft arch]} { jsv_sub_add_param l_soft arch any }
  jsv_del_param q_hard
  jsv_mod_env TEXT <[jsv_get_env TEXT]>
  jsv_add_env COPY [jsv_get_env TEXT]
  if {[jsv_is_env GONE]} { jsv_del_env GONE }
  jsv_correct fine
}
jsv_main
END
# try QSUB_OPTION...
try() {
  local job
  run alice qsub "$@" -N bad -b y true
  run alice qsub "$@" -A wait -b y true
  job=$(alice qsub "$@" -terse -h -q all.q -l h_rt=60,h=node1 -v 'TEXT=a $b [c]',GONE=1 -b y true)
  qstat -j "$job" | grep -E '^(job_name|(hard|soft)[ _])' | sort
  qstat -j "$job" | grep -oE '(TEXT|COPY|GONE)=[^,]*' | sort
}
for policy in policy.pl policy.tcl; do
  try -jsv "./$policy"
  set_conf jsv_url "$PWD/$policy"
  await '! alice qsub -h -N bad -b y true'
  try
  set_conf jsv_url none
done
