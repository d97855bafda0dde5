# The forms in which sites write values, and those in which they are shown again.
export SGE_SINGLE_LINE=1
add_complex 'os os RESTRING == YES NO NONE 0' 'solver@server NONE INT <= YES YES 0 1k'
add_queue low.q
add_queue idle.q
add_queue odd.q rerun yes seq_no 0x10 slots '2.0,[node1=1e1],[@allhosts=3]' qtype INTERACTIVE,BATCH \
  subordinate_list 'low.q=1 idle.q=0' load_thresholds 'np_load_avg = 90' prolog '/bin/echo   two  blanks'
only 'rerun|seq_no|slots|qtype|subordinate_list|load_thresholds|prolog' qconf -sq odd.q
run qconf -mattr queue qtype INTERACTIVE odd.q
run qconf -dattr queue pe_list smp odd.q@node2
run qconf -rattr queue hostlist node2 odd.q@node1
only 'qtype|pe_list|hostlist' qconf -sq odd.q
run qconf -rattr exechost complex_values 'h_rt=1:00:00,os=red hat' node1
only complex_values qconf -se node1
alice qsub -sync y -l 'os=red*' -o /dev/null -j y -b y true >/dev/null && echo 'a job gets the value'

printf 'name empty\ntype DEPT,ACL\nfshare 0\noticket 0\nentries\n' >userset
run qconf -Au userset
run qconf -su empty
printf '{\n name q\n description Test  RQS\n enabled yes\n limit users bob,bob, to s=4,h_rt=0:1:0\n}\n' >quota
run qconf -Arqs quota
run qconf -srqs
printf 'group_name @a+b\nhostlist NONE\n' >group
run qconf -Ahgrp group
run qconf -dhgrp @a+b

{ qconf -sc | grep -v '^m_core '; echo 'tapes tp INT <= YES YES 0 0'; } >old
run qconf -Mc old
set_sched halflife_decay_list cpu=0.5,io=0.75 queue_sort_method NONE
only 'halflife_decay_list|queue_sort_method' qconf -ssconf
set_conf max_aj_tasks '1k # is enough'
run alice qsub -t 1-1001 -b y true
set_conf max_aj_tasks INFINITY
check 'INFINITY is no limit' 'alice qsub -h -t 1-100000 -b y true'
