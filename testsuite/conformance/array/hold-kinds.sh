# Only a hold that changes is reported, and qstat has a row for each combination of holds.
submit alice -t 1-10 -a 203001010000 -b y true
submit alice -a 203001010000 -b y true
for command in 'qrls 2' 'qhold 2' 'qhold 2' 'qalter -h u 2' 'qrls -u alice' 'qalter -h U -N other 2'; do
  # shellcheck disable=SC2086
  run alice $command
done
task=0
for holds in s o u uo us os uos; do run qhold -h $holds 1.$((++task)); done
run qhold -h u 1.9
run qhold -h uo 1.3-4
MASK='s/ [01]\.[0-9]{5} / P.PPPPP /'
run qstat -u alice
run qstat -u alice -s hu
submit alice -t 1-10 -hold_jid_ad 1 -b y true
run qhold 3.2
run qhold -h s 3.1
run qstat -u alice -s hd
