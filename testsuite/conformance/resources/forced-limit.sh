# A forced resource must be requested, also when it is a queue limit or a load value.
write_wait_script
qconf -sc >plain.conf
for name in h_rt h_vmem mem_free; do
  awk -v name=$name '$1 == name { $5 = "FORCED" } 1' plain.conf >complex.conf
  quietly qconf -Mc complex.conf
  submit alice -N without wait.sh
  submit alice -N with -l $name=100000000 wait.sh
  considered -l $name=100000000
  run jobs_now
  quietly qdel -u alice
  drained
done
