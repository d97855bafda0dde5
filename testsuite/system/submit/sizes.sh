# What is within the limits arrives whole; what is beyond them is refused, with the limit named.
{ echo 'tail -c 5 "$0"; exit' && head -c $((60 << 20)) /dev/zero && printf whole; } | file large.sh
check 'a script of 60 MiB runs, from another host' 'on_host node1 as_user alice qsub -sync y -cwd -o end large.sh && [[ $(<end) == whole ]]'
truncate -s 65M large.sh
check 'one of 65 MiB is refused' '! alice qsub large.sh 2>said && grep "64 MiB" said'
long=$(head -c 100000 /dev/zero | tr '\0' x)
check 'a long value arrives whole' 'alice qsub -sync y -cwd -o value -v "A=$long" -b y printenv A && [[ $(<value) == "$long" ]]'
for i in {1..45}; do echo "-v A$i=$long"; done >options
check 'over 4 MiB of variables is refused' '! alice qsub -@ options -b y true 2>said && grep "4 MiB" said'
check 'a refused job uses no number' '[[ $(alice qsub -terse -h -b y true) == 3 ]]'
