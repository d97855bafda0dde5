# nodes: 1
# Which level qstat -F and qhost -F name, where the cluster, a host, its load and a queue offer the same or nearly.
add_complex 'lic lic INT <= YES YES 0 0' 'most most INT <= YES NO 0 0' 'least least INT >= YES NO 0 0' \
  'same same INT == YES NO 0 0' 'word word STRING == YES NO NONE 0' 'free free INT <= YES YES 0 0' \
  'seen seen INT <= YES NO 0 0' 'pool pool INT <= YES YES 0 0' 'said said STRING == YES NO NONE 0'
file sensor <<'END'
#!/bin/sh
while read -r line && [ "$line" != quit ]; do printf '%s\n' begin node1:free:4 node1:seen:4 node1:said:x global:pool:4 end; done
END
set_conf load_sensor "$PWD/sensor"
qconf -ke node1 >/dev/null 2>&1
await '! pgrep -x sge_execd'
quietly on_host node1 sge_execd
await 'qhost -F free | grep free= && qhost -F pool | grep pool='
names=lic,most,least,same,word,free,seen,pool,said
values() { if [[ $1 == - ]]; then echo NONE; else echo "${names//,/=$1,}=$1"; fi; }
offers() { grep -o '[ghq][clf]:.*' | sed 's/\.0*$//' | sort -s -t: -k2.1,2.4 | xargs; }
for levels in '- - 4' '- 4 4' '- 5 4' '- 3 5' '4 - -' '4 4 4' '5 4 4' '5 5 5' '4 5 3' '5 - 4'; do
  read -r global host queue <<<"$levels"
  quietly qconf -rattr exechost complex_values "$(values "$global")" global
  quietly qconf -rattr exechost complex_values "$(values "$host")" node1
  set_queue complex_values "$(values "$queue")"
  echo "$levels: $(qstat -F $names | offers)"
  echo "  qhost: $(qhost -F $names | sed -n '/^node1/,$p' | offers)"
done
quietly qconf -rattr exechost complex_values slots=4,h_vmem=1G node1
set_queue h_vmem 1G
qstat -F slots,h_vmem | offers
