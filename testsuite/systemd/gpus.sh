# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# The fence around mapped devices. Devices of the misc driver stand in for two cards and for one outside the map.

test_cards_are_fenced() {
  local try='echo $SGE_HGR_gpu/$CUDA_VISIBLE_DEVICES $(for d in nvidia0 nvidia1 alias1 other kmsg2 block zero ptmx; do
    (: </dev/$d) 2>&- && echo $d; done)' rest='other kmsg2 block zero ptmx' first
  modprobe -a loop autofs4 fuse
  mknod -m 666 /dev/nvidia0 c 10 237 && mknod -m 666 /dev/nvidia1 c 10 235 && mknod -m 666 /dev/alias1 c 10 235
  mknod -m 666 /dev/other c 10 229 && mknod -m 666 /dev/kmsg2 c 1 11 && mknod -m 666 /dev/block b 7 0
  sysctl -q kernel.dmesg_restrict=0
  { qconf -sc && echo 'gpu gpu RSMAP <= YES HOST NONE 0'; } >/tmp/complexes && qconf -Mc /tmp/complexes
  trap 'qconf -rattr exechost complex_values NONE node-1 >/dev/null 2>&1' EXIT
  qconf -mattr exechost complex_values 'gpu=2(a[devices=/dev/nvidia0:rw] b[devices=/dev/nvidia1:rw])' node-1

  start "$try" -l gpu=1
  first=$job
  is "$(head -1 "$out")" "a/0 nvidia0 $rest"
  run "$try" -l gpu=1
  is "$(<"$out")" "b/0 nvidia1 alias1 $rest"
  run "$try"
  is "$(<"$out")" "/ $rest"
  ln -s /dev/nvidia0 /dev/shm/link
  run "$try" -l gpu=1 -v 'SGE_DEBUG_DEVICES_ALLOW=/dev/nvidia0=rw;/dev/shm/link=rw;/dev/nvidia1=r;/dev/other=r'
  is "$(<"$out")" 'b/0 nvidia1 alias1 other zero ptmx'
  job=$first out=/home/alice/$first
  finish
}
