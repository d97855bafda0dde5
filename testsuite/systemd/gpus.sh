# shellcheck shell=bash disable=SC2154,SC2016 # `inside` sets the variables, and jobs expand their own
# The fence around mapped devices. Devices of the misc driver stand in for two cards and for one outside the map.

map_cards() {
  qconf -sc | grep -q '^gpu ' || { { qconf -sc && echo 'gpu gpu RSMAP <= YES HOST NONE 0'; } >/tmp/complexes && qconf -Mc /tmp/complexes; }
  trap 'qconf -rattr exechost complex_values NONE node-1 >/dev/null 2>&1; rm -f /dev/nvidia* /usr/bin/nvidia-modprobe' EXIT
  qconf -mattr exechost complex_values 'gpu=2(a[devices=/dev/nvidia0:rw] b[devices=/dev/nvidia1:rw])' node-1
}

test_cards_are_fenced() {
  local try='echo $SGE_HGR_gpu/$CUDA_VISIBLE_DEVICES $(for d in nvidia0 nvidia1 alias1 other kmsg2 block zero ptmx; do
    (: </dev/$d) 2>&- && echo $d; done)' rest='other kmsg2 block zero ptmx' first
  modprobe -a loop autofs4 fuse
  mknod -m 666 /dev/nvidia0 c 10 237 && mknod -m 666 /dev/nvidia1 c 10 235 && mknod -m 666 /dev/alias1 c 10 235
  mknod -m 666 /dev/other c 10 229 && mknod -m 666 /dev/kmsg2 c 1 11 && mknod -m 666 /dev/block b 7 0
  sysctl -q kernel.dmesg_restrict=0
  map_cards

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

# These files have NVIDIA's real numbers, and no driver. So what the fence lets through fails only later, with ENXIO.
test_files_can_be_made_from_within_a_job() {
  local try='for d in nvidia0:195:0 nvidia1:195:1 nvidiactl:195:255 nvidia-uvm:510:0 nvidia-uverbs:231:192; do
    IFS=:; set -- $d; unset IFS
    rootknod -m 666 /dev/$1 c $2 $3 2>&- && echo made $1
    cat /dev/$1 2>&1 | grep -q "No such device" && echo opened $1
  done; : </dev/fuse && echo fuse'
  modprobe fuse && chmod 666 /dev/fuse
  install -m 4755 "$(command -v mknod)" /usr/local/bin/rootknod
  map_cards
  run "$try" -l gpu=1
  is "$(xargs <"$out")" "$(echo {made,opened}' nvidia0' {made,opened}' nvidiactl' {made,opened}' nvidia-uvm' {made,opened}' nvidia-uverbs' fuse)"
  run "$try"
  is "$(xargs <"$out")" 'opened nvidiactl opened nvidia-uvm opened nvidia-uverbs fuse'
}

test_the_drivers_helper_runs_before_a_job_with_a_card() {
  printf '#!/bin/sh\necho "$*" >>/tmp/helper\n' | install /dev/stdin /usr/bin/nvidia-modprobe
  map_cards
  run true
  fails test -e /tmp/helper
  start true -l gpu=1
  is "$(paste -sd, /tmp/helper)" '-c 0,-c 255,-c 0 -u'
  has "$(property DeviceAllow)" '^char-nvidia-uvm rwm$' # all that systemd 239 goes by is names
  has "$(property DeviceAllow)" '^char-misc rwm$'
  finish
}
