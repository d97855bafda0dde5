# Load sensors that hang, flood or print rubbish stall nothing; a job's text is only data to jsv_include.sh.
add_complex 'heat heat INT >= YES NO 0 0'
printf '#!/bin/sh\nsleep 1000\n' | file hangs
printf '#!/bin/sh\nyes a:b:c\n' | file floods
printf '#!/bin/sh\ncat /dev/urandom\n' | file babbles
printf '#!/bin/sh\nwhile read -r _; do printf "begin\\n$(hostname):heat:5\\nend\\n"; done\n' | file works
set_conf load_sensor "$PWD/hangs,$PWD/floods,$PWD/babbles,$PWD/missing,$PWD/works"
await 'qhost -F heat | grep heat=5'
check 'jobs still run' 'alice qsub -sync y -l heat=6 -o /dev/null -j y -b y true'
sed -i s/:5/:7/ works
await 'qhost -F heat | grep heat=7'
set_conf load_sensor none
await '! qhost -F heat | grep heat= && ! pgrep -x yes'

alice qsub -h -jsv "$SGE_ROOT/examples/jsv/limits.sh" -l arch='*' -ac 'a=$(touch owned)' -b y '`touch owned`' >/dev/null
check 'the example adds its default' 'qstat -j 2 | grep "^hard resource_list: *arch=\*,h_rt=3600"'
check 'and runs nothing of the job' '! test -e owned'

printf 'calendar_name c\nyear 1.march.2030=off\nweek friday-sun=sus\n' >calendar
check 'a calendar takes long and short words' 'qconf -Acal calendar'
