# Totals of seeded random files, byte for byte. The .out file is Grid Engine's: see lab/conform --reference.
records() { python3 "${BASH_SOURCE[0]%/*}/records.py" "$@"; }
for seed in 1 2; do
  records write $seed 12000 classic >random
  while read -ra options; do
    [[ ${options[-1]} == -A ]] && order='sort' || order='cat' # it leaves accounts in no order
    echo "$seed ${options[*]}: $(set -f; qacct -f random "${options[@]}" 2>&1 | $order | cksum)"
  done <<'END'
-m
-o
-h -q
-g -P -D
-pe -slots
-slots -ar -A
-h -q -g -o -P -D -pe -slots -ar -A
-o alice -P
-slots 4 -o
-slots 16 -ar 7 -A
-ar 1234567 -A sge
-slots 16 -ar 7 -o alice
-slots 4 -q all.q@node1
-h node3 -q
-h node3 -q all.q
-q l*@node1? -o
-P NONE -pe NONE -D physics -g lab
-o -b 202403010000 -e 202404010000
-o -b 202403010000 -e 202404010000 -E
-P -e 202403010000
-P -e 202403010000 -E
-P -b 202403010000 -d 3
-P -e 202403010000 -d 3 -E
-o -m -pe mpi
END
done
