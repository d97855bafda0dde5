# qstat -why names the limit, the amount asked and the amount free, whatever schedd_job_info says.
write_wait_script
add_complex 'lic lic INT <= YES YES 0 0'
quietly qconf -rattr exechost complex_values lic=3 global
set_queue h_rt 1:00:00
alice qsub -l lic=2 wait.sh >/dev/null
await_state 1 r
for options in '-l lic=2' '-l h_rt=7200' '-pe smp 8' -h; do
  # shellcheck disable=SC2086 # it has several words
  alice qsub $options wait.sh >/dev/null
done
for job in 1 2 3 4 5; do MASK='s/priority [0-9.]+/priority P/' run qstat -why $job; done
