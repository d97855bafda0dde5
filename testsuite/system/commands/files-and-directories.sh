# qconf -S, -A, -M and -D with files and directories, in text and in JSON; -dry; and Univa's bulk listings.
export SGE_SINGLE_LINE=1
kinds=(ce u prj user cal ckpt p conf e hgrp rqs q)
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'net net STRING == YES NO NONE 0'
add_project deep 10 && add_user ann 5 0 deep
quietly qconf -au ann,@staff team
quietly qconf -astnode /deep=3,/deep/default=1,/ann=2
quietly qconf -mattr exechost complex_values 'gpu=2(a b),net=10G,h_vmem=1.5G' node1
add_queue low.q h_rt '0:5:0,[node1=3600]' h_vmem 4G pe_list 'smp,[@allhosts=NONE]'
add_queue high.q subordinate_list 'slots=4(low.q:1:sr),[node1=all.q=2 low.q]'
quietly qconf -mattr queue subordinate_list high.q low.q
set_conf execd_params 'KEEP_ACTIVE=error;USE_SMAPS=true' mailer '/bin/mail -v'
printf 'group_name @a\nhostlist @z\n' >a && printf 'group_name @z\nhostlist node1\n' >z
printf 'calendar_name night\nyear NONE\nweek mon-fri=6-20=off\n' >night && echo 'ckpt_name own' >own
printf '{\nname cap\ndescription "at most # 4"\nenabled TRUE\nlimit users {*} to slots=4\n}\n' >cap
echo 'load_report_time 5' >node1
quietly qconf -Ahgrp z -Ahgrp a -Acal night -Ackpt own -Arqs cap -Mconf node1
rm a z night own cap node1

# export_all DIRECTORY [OPTION...]
export_all() {
  for kind in "${kinds[@]}"; do qconf "${@:2}" "-S$kind" "$1/$kind/" || return; done
  qconf "${@:2}" -Ssconf "$1/sconf/" -Sstree "$1/stree/"
}
is_unchanged() { rm -rf now && export_all now >/dev/null && diff -r text now; }
load_all() { for kind in "${kinds[@]}" sconf stree; do qconf "-M$kind" "$1/$kind" || return; done; }
load_shown() {
  for option in sq:q:'*' se:e:node1 sconf:conf:global sp:p:smp su:u:team srqs:rqs:cap scal:cal:night sc:c: ssconf:sconf: sstree:stree:; do
    IFS=: read -r show kind name <<<"$option"
    qconf -fmt json "-$show" ${name:+"$name"} | qconf -fmt json "-M$kind" /dev/stdin || return
  done
}
check 'a user exports everything' 'as_user alice qconf -Sq mine/ && export_all text && export_all json -fmt json'
run ls text/conf json/q text/sconf
check 'the text loads again' 'load_all text && is_unchanged'
check 'so does the JSON' 'load_all json && is_unchanged'
check 'and the JSON that is shown' 'load_shown && is_unchanged'

echo '-- export'
run qconf -Sq low.q
run qconf -Sq low.q
run qconf -Sq low.q -f -fmt json
run qconf -Sq no/such
run qconf -Sq all.q@node1
add_user Ann && quietly qconf -am ann
run qconf -Suser users/
quietly qconf -duser Ann -dm ann
only 'h_rt|h_vmem' qconf -fmtval numeric -sq low.q
only ' *"(h_rt|s_rt|h_vmem)":' qconf -fmt json -fmtval compact -sq low.q
only ' *"(h_rt|s_rt|h_vmem)":' qconf -fmt json -fmtval numeric -sq low.q
run qconf -fmtval long -sql
run qconf -si 7 -shgrpld

echo '-- dry'
rm mine/all.q
for options in '-Aq low.q' '-Mq low.q' '-Dq mine' '-dq all.q' '-mattr queue slots 9 all.q' '-mattr queue slots many all.q' \
  '-au ben team' '-astnode /default=1' '-ah node7 -dh node7' '-ke node1' '-km' '-clearusage' '-Sprj deep' '-drqs cap'; do
  # shellcheck disable=SC2086 # several words
  run qconf -dry $options
done
check 'nothing has changed' 'is_unchanged && [[ ! -e deep ]]'

echo '-- directories'
run qconf -Dq mine </dev/null
quietly qconf -Dq mine -f
rm json/q/all.q.json json/hgrp/@allhosts.json
run qconf -Dhgrp json/hgrp <<<y
echo 'group_name @bad/' >json/hgrp/bad
run qconf -Ahgrp json/hgrp -strict
run qconf -Ahgrp json/hgrp
quietly qconf -Aq json/q
check 'what was deleted is back as it was' is_unchanged
run qconf -Aq json/q
SGE_DIALECT=ocs run qconf -Aq low.q -dq nosuch
sed -i 's/^qname .*/qname new.q/' low.q
SGE_DIALECT=ocs run qconf -Mq low.q

echo '-- changed JSON'
qconf -fmt json -sconf | sed 's/"USE_PAM": false/"USE_PAM": true/; s/"max_unheard": 300/"max_unheard": 90/' >any
quietly qconf -Mconf any
only 'execd_params|max_unheard' qconf -sconf
echo '{"$id": "x", "qname": "nv.q", "h_vmem": [{"name": "default", "value": 2147483648}, {"name": "node1", "value": "INFINITY"}],
  "complex_values": [{"name": "default", "value": [{"name": "net", "value": "ib"}]}]}' >any
quietly qconf -Aq any
only 'h_vmem|complex_values' qconf -sq nv.q
for text in '{"qname": "x", "slots": 1.5}' '{"qname": "x", "tmpdir": "/a\nslots 9"}' '{"qname": "x", "slot": 1}' '{"name": "x"}' '{"qname": '; do
  echo "$text" >any && run qconf -Aq any
done
