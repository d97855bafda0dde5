# What Grid Engine gets wrong without a word.
file show.sh <<'END'
#$ -cwd -j y -o shown
printf '%s|' "$A" "$@" "${STARTER_SECRET-}"
END
shown() { rm -f shown && alice env A=old qsub -sync y "$@" >/dev/null && cat shown; }
check '-v beats -V' '[[ $(shown -v A=new -V show.sh) == "new||" ]]'
check 'quotes protect a comma' '[[ $(shown -v A=\"1,2\" show.sh) == "1,2||" ]]'
two_lines=$'a\nb'
check 'an argument keeps its newline' '[[ $(shown show.sh "$two_lines" "") == "|$two_lines|||" ]]'
check 'any list of tasks works' 'alice qsub -sync y -t 1,2,4 -cwd -b y touch task.\$SGE_TASK_ID && [[ $(echo task.*) == "task.1 task.2 task.4" ]]'
for bad in '-t 5-1' '-l h_rt=-5' '-l h_rt' '-a 202602301200' '-@ missing'; do alice qsub -terse $bad show.sh 2>/dev/null; done >accepted
check 'bad values are refused' '[[ ! -s accepted ]]'
check 'a binary without -b y gets the hint' 'alice qsub /bin/true 2>&1 | grep -F -- "-b y"'
check 'a job that cannot start ends the wait, and stays' '! alice qsub -sync y -wd /missing show.sh && [[ $(states 5) == Eqw ]]'
alice qsub -sync y -h show.sh >waited 2>&1 &
await 'grep "Your job 6" waited'
alice qdel 6 >/dev/null
check 'a deleted job fails the wait' '! wait $!'
STARTER_SECRET=leak restart_nodes
check "a job gets nothing of its daemon's environment" '[[ $(shown show.sh) == "||" ]]'
