# A load sensor that stops answering is logged, loses its values and is started again. A slow one gets through.
add_complex 'heat heat INT >= YES NO 0 0' 'seats seats INT >= YES NO 0 0' 'slow slow INT >= YES NO 0 0'
file hangs <<'END'
#!/bin/sh
while read -r _; do
  [ ! -e /srv/lab/hang ] || { echo $$ >>/srv/lab/hung; sleep 1000; }
  printf 'begin\nnode1:heat:5\nglobal:seats:7\nend\n'
done
END
file dawdles <<'END'
#!/bin/sh
while read -r _; do sleep 14; printf 'begin\nnode1:slow:1\nend\n'; done
END
mkdir local && echo "load_sensor $PWD/hangs,$PWD/dawdles" >local/node1 && quietly qconf -Mconf local/node1
log=$SGE_ROOT/default/spool/node1/messages
await '(($(qhost -h node1 -F heat,seats | grep -c "heat=5\|seats=7") >= 2))'
touch /srv/lab/hang
await '! qhost -F heat,seats | grep "heat=\|seats="'
check 'it is logged' 'grep "|W|load sensor .*/hangs: no answer" "$log"'
await '(($(wc -l </srv/lab/hung) == 2))'
check 'nothing is left of the first' '! pgrep -r S,R,D -s "$(head -n 1 /srv/lab/hung)"'
rm /srv/lab/hang
PATIENCE=90 await 'qhost -F heat | grep heat=5'
check 'so is its return' 'grep "|W|load sensor .*/hangs: it answers again" "$log"'
await 'qhost -F slow | grep slow=1'
