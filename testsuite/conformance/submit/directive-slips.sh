# What real scripts have in their directives: comments and quotes out of place, placeholders, and forms that are rare.
add_complex 'card card INT <= YES YES 0 0' 'fast fast BOOL == YES NO 0 0'
# reads DIRECTIVE...: what a job with those lines asks for.
reads() {
  { printf '#$ %s\n' "$@" && echo true; } | file job.sh
  printf '%s\n' "$@"
  qstat -j "$(alice qsub -terse -h job.sh 2>/dev/null | cut -d . -f 1)" |
    grep -E '^(hard|soft|std|merge|job-array|jobshare|project|binding|jid_|parallel|mail_list.*[$<])' | grep -vE ' (0|NONE)$'
}
reads "-o it's#name" '-j y"'
reads "-l h=!('node1*'|spare7)" "-q all.q@'node2'"
reads '-soft -l fast' '-l card,h_rt=1.5'
reads '-l fast=,card=true'
reads '-t 1-' '-P ""' '-js 1k'
reads '-binding linear' '-pe smp +2'
reads '-hold_jid 1x,NONE'
reads '-M <your_email>,${USER}@post'

# A list of paths without an entry for the host gives its last.
run alice qsub -sync y -cwd -j y -l h=node1 -o master:first,node2:last -b y echo written
run cat last
