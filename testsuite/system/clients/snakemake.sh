# Snakemake, through qsub and through DRMAA: a workflow, a rule that fails, and an interrupt.
# needs: python3-drmaa snakemake
cp "${BASH_SOURCE[0]%/*}/Snakefile" .
export CI=true # it then looks at its jobs each second, and not every ten

flow() { # NAME OPTION...
  mkdir "$1" && cp Snakefile "$1" && chown -R alice: "$1" && cd "$1"
  alice snakemake -j 4 --keep-going --latency-wait 1 "${@:2}" -- total broken >log 2>&1
  echo "$1: status $?, total $(cat total), failed: $(grep -oP '(Error|Exception) in rule \K\w+' log | sort -u)"
  set -m # or a job in the background would ignore SIGINT
  as_user alice snakemake -j 1 "${@:2}" -- endless >>log 2>&1 &
  set +m
  await 'test -e started'
  kill -INT $!
  wait $!
  drained
  echo "$1: the interrupt took the job away"
  cd ..
}
flow qsub --cluster 'qsub -terse -cwd -V' --cluster-cancel qdel
flow drmaa --drmaa ' -V -l h_rt=600' --drmaa-log-dir logs
qacct -j | awk '$1 == "exit_status" { print $2 }' | sort -n | uniq -c
