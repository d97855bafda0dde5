# sge_gpus reads hwloc and NVML, install_execd offers its map, and sge_gres lists what the hosts have.
cp "${BASH_SOURCE[0]%/*}"/{cards.xml,nvml.c} .
PATH=$PATH:$SGE_ROOT/utilbin/$("$SGE_ROOT/util/arch")
export SGE_SINGLE_LINE=1
MASK='s/ gpu[0-9]\[/\n&/g' run sge_gpus -xml cards.xml

echo '-- with NVML'
cc -shared -fPIC -o libnvidia-ml.so.1 nvml.c
with_nvml() { HWLOC_XMLFILE=cards.xml LD_LIBRARY_PATH=$PWD "$@"; }
MASK='s/ gpu[0-9]\[/\n&/g' run with_nvml sge_gpus
NVML_FAILS=18 run with_nvml sge_gpus -apply -host node1

echo '-- refusals'
lstopo-no-graphics -i 'numa:1 core:2 pu:1' bare.xml
run sge_gpus -xml bare.xml
run sge_gpus -xml bare.xml -apply -host node1
run sge_gpus -xml nvml.c
run sge_gpus -xml absent.xml
MASK='/the card at/d'
run sge_gpus -xml cards.xml -apply
run bob sge_gpus -xml cards.xml -apply -host node1
add_complex 'gpu gpu INT <= YES YES 0 0'
run sge_gpus -xml cards.xml -apply -host node1
qconf -sc | grep -v '^gpu ' >complex.conf && quietly qconf -Mc complex.conf

echo '-- the installer'
install_with() {
  rm "$SGE_ROOT/default/spool/node1/installed"
  qconf -dattr hostgroup hostlist node1 @allhosts >/dev/null 2>&1
  quietly on_host node1 env HWLOC_XMLFILE="$PWD/cards.xml" "$1" "$SGE_ROOT/install_execd" -auto /srv/lab/install.conf
}
add_complex 'gpu gpu INT <= YES YES 0 0'
quietly qconf -mattr exechost complex_values gpu=2 node1
rm "$SGE_ROOT/default/spool/node1/installed"
qconf -dattr hostgroup hostlist node1 @allhosts >/dev/null 2>&1
on_host node1 env HWLOC_XMLFILE="$PWD/cards.xml" "$SGE_ROOT/install_execd" -auto /srv/lab/install.conf 2>&1 |
  grep -o 'They are only counted'
quietly qconf -dattr exechost complex_values gpu node1
qconf -sc | grep -v '^gpu ' >complex.conf && quietly qconf -Mc complex.conf
install_with MAP_GPUS=false
run sge_gres
install_with MAP_GPUS=true
run sge_gres
run qconf -mattr exechost complex_values h_vmem=9G node2
for _ in 1 2; do with_nvml sge_gpus -apply -host node2 >/dev/null 2>&1; done
MASK='/^complex_values/!d; s/\(.*\)//' run qconf -se node2
run bob sge_gres -total gpu
run sge_gres slots
alice qsub -sync y -cwd -j y -o seen -l gpu=1,gpu_model='h100*' <<<'echo $SGE_HGR_gpu $CUDA_VISIBLE_DEVICES' >/dev/null
run cat seen
