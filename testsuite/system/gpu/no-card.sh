# On a host with a map of cards, however that is written, a job without one sees none.
add_complex 'gpu gpu RSMAP <= YES HOST NONE 0' 'card card RSMAP <= YES HOST NONE 0'
echo 'echo $(env | grep _VISIBLE_DEVICES | sort)' | file show.sh
for value in 'gpu=2' 'gpu=2(a b)' 'gpu=0' 'card=1(GPU-x)' 'card=1(a[uuid=MIG-x])' 'card=1(a[devices=/dev/nvidia0:rw])' \
  'card=1(a[devices=/dev/dri/renderD128:rw])' 'card=2(a b)'; do
  quietly qconf -rattr exechost complex_values "$value" node1
  rm -f seen
  alice qsub -sync y -cwd -j y -o seen -l h=node1 -v CUDA_VISIBLE_DEVICES=7 show.sh >/dev/null
  echo "$value: $(<seen)"
done
