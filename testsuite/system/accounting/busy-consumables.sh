# qacct -l goes by what a queue instance is configured to offer, whatever runs there now.
write_shared_wait_script
add_complex 'lic lic INT <= YES YES 0 0'
quietly qconf -rattr exechost complex_values lic=2 node1
for host in node1 node2 gone; do
  echo "all.q:$host:lab:alice:old:9:sge:0:1700000000:1700000010:1700000020:0:0:10:1:1:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:biology:NONE:1:0:2:0:0:NONE:0:NONE:0:0:0"
done >records
submit alice -l lic=2 wait.sh
await_state 1 r
for request in lic=2 lic=3 slots=4 slots=4,h=node2; do MASK='/^[nH]/!d; s/ .*//' run qacct -f records -h -l $request; done
run qacct -f records -l arch=none
