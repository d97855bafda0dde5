# However many jobs end between two polls, Nipype's listing has them all; unless the list was made short.
listed() { qstat -u alice -xml -s psrz | grep -c '<job_list state="zombie">'; }
alice qsub -sync y -terse -t 1-130 -o /dev/null -j y -b y true
listed
set_conf finished_jobs 5
await '(($(listed) == 5))'
