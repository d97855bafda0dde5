# A consumable with a load value and no capacity is not multiplied by the slots.
write_wait_script
qconf -sc | sed 's/^mem_free .*/mem_free mf MEMORY <= YES YES 0 0/' >complex.conf
quietly qconf -Mc complex.conf
set_queue slots 16
quarter=$(awk '/^MemAvailable/ { printf "%dK", $2 / 4 }' /proc/meminfo)
alice qsub -pe smp 16 -l "mem_free=$quarter" wait.sh >/dev/null
considered
run jobs_now
