# nodes: 0
# Older releases wrote 42, 43 or 44 fields.
record() { echo "old.q:hosta:staff:dora:fold:$1:sge:0:1190000000:1190000010:1190000110:0:0:100:90:5:0.000000:0:0:0:0:10:0:0:0.000000:0:0:0:0:3:4:ocean:physics:mpi:2:3:95.000000:1.500000:0.500000:-q old.q:0.250000:NONE:2048000.000000:7:1180000000" | cut -d: -f"1-$1"; }
for fields in 42 43 44 45; do record $fields; done >history
for options in -o -P -ar '-pe -slots' '-q -h -b 200709010000 -e 200710010000'; do eval "run qacct -f history $options"; done
for job in 42 43 44; do MASK='/^(jobnumber|iow|maxvmem|arid|ar_sub_time|category) /!d' run qacct -f history -j $job; done
