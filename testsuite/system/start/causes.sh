# A job that fails of a slip in its request is told so, and one that works is left alone.
# nodes: 1
set_queue slots 20 && set_queue notify 00:00:03
add_queue csh.q shell /bin/csh
add_queue lost.q terminate_method /none
# try LABEL QSUB_ARGUMENT...
try() {
  labels+=("$1")
  alice qsub -q all.q -cwd -j y -o 'log.$JOB_ID' "${@:2}" >/dev/null
}
printf '#!/bin/bash\nif [[ -d . ]]; then echo ok; fi\n' | file double.sh
printf '#!/usr/bin/env bash\nsource ./none\n' | file source.sh
printf '#!/bin/bash\n# source of all: [[ \necho plain\nexit 3\n' | file plain.sh
printf '#!/bin/sh\nexport A=1\n' | file export.sh
printf '#!/usr/bin/python3\nprint("a")\n' | file python.py
touch taken
try 'bash under csh' -clear -cwd -j y -o 'log.$JOB_ID' -q csh.q double.sh
try 'sh under csh' -S /bin/csh export.sh
try 'bash under dash' source.sh
try 'the same, with status 0' double.sh
try 'Python under dash' python.py
try 'nothing that dash lacks' plain.sh
try 'the right shell' -S /bin/bash double.sh
try 'no room for a program' -l h_vmem=4096 plain.sh
try 'no room for this program' -l s_vmem=4096 -b y -shell n python3 -c 'import time; time.sleep(9)'
try 'no room for data' -l h_data=512 -b y -shell n python3 -c 'bytearray(50000000)'
try 'no room for output' -l h_fsize=10 -b y 'head -c 99999 /dev/zero >large'
try 'room enough' -l h_stack=256 -b y true
try 'no folder' -o logs/ plain.sh
try 'a file for a folder' -j n -e taken/ plain.sh
try 'no terminate_method' -clear -o /dev/null -j y -q lost.q -l h_rt=1 -b y sleep 100
for i in "${!labels[@]}"; do
  await_accounted $((i + 1))
  echo "== ${labels[i]}"
  qacct -j $((i + 1)) | grep ^end_reason
  grep -s ^sge_shepherd "log.$((i + 1))"
done
