# The shipped examples run.
alice cp "$SGE_ROOT"/examples/jobs/*.sh .
check 'sleeper.sh' 'alice qsub -sync y -cwd sleeper.sh 0 && test -s Sleeper.o1'
check 'simple.sh' 'alice qsub -sync y -cwd simple.sh'
check 'array.sh' 'alice qsub -sync y -cwd array.sh && (($(qacct -j 3 | grep -c ^taskid) > 1))'
check 'dependency.sh' 'alice sh dependency.sh && drained && qacct -j 5 && ! qacct -j | grep -E "^(failed|exit_status) +[1-9]"'
check 'counter.sh' 'alice qsub -sync y -cwd -o counted counter.sh 1 && grep "line 1 of job 6" counted'
