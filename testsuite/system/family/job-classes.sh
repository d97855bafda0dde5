# A job class gives a job its options, holds the job to them at qsub and qalter, and outlasts a restart.
write_wait_script
file short.jc <<'END'
jcname        short
variant_list  large,fixed
owner         bob
xuser_lists   barred
b             {+}UNSPECIFIED,[{~}fixed=true]
CMDNAME       {+}UNSPECIFIED,[fixed=/bin/echo]
CMDARG        {+}UNSPECIFIED,[{+}fixed={~}one,two]
j             {~}true
l_hard        {+}h_rt=600,{~}mfree=100M,{-}arch=lx-amd64, \
              [{+~}large={~}h_rt=7200,{~}m_mem_free=1G]
N             {~}Short
p             UNSPECIFIED
q_hard        all.q
v             {+}SITE=here,TOKEN
END
qconf -au carol barred >/dev/null 2>&1
run qconf -Ajc short.jc
run qconf -sjcl
only 'jcname|owner|l_hard|rdi' qconf -sjc short
asked() { detail "$1" 'hard resource_list|hard_queue_list|job_name|merge|jc_name|job_args|env_list'; }

echo '# What a job gets'
TOKEN=t alice qsub -h -jc short -o /dev/null -b y true >/dev/null
asked 1
printf '#$ -jc short\n#$ -mods l_hard mfree 2G\n#$ -clears l_hard a\n#$ -j n -N mine -l h_vmem=3G\ntrue\n' | file edit.sh
alice qsub -h edit.sh >/dev/null
asked 2
alice qsub -h -jc short.large -l h_rt=1:00:00:00 -b y true >/dev/null
detail 3 'hard resource_list'
run alice qsub -sync y -terse -cwd -o said -jc short.fixed -mods CMDARG one zero -adds CMDARG three ''
run cat said

echo '# What it may not do'
for options in '-l h_rt=601' '-clears l_hard h_rt' '-clearp l_hard' '-clears l_hard mfree' '-p -5' '-q all.q@node1' \
  '-v SITE=there' '-pe smp 2 -masterl h_rt=9999' '-jc short.fixed' '-jc short.none' '-jc long'; do
  # shellcheck disable=SC2086
  run alice qsub -jc short $options -b y true
done
run carol qsub -jc short -b y true
run alice qalter -mods l_hard h_rt 700 1
run alice qalter -mods l_hard mfree 1G 1
run alice qalter -jc short.large 1
detail 1 'hard resource_list|jc_name'

echo '# Who may edit it'
sed -i 's/h_rt=600/h_rt=300/' short.jc
qconf -dh node1 >/dev/null 2>&1
run alice qconf -Mjc short.jc
run on_host node1 as_user bob qconf -Mjc "$PWD/short.jc"
for mistake in 's/{~}Short/{~}{~}Short/' 's/h_rt=300/h_rt=soon/' 's/large={/huge={/' 's/^jcname.*/jcname a.b/' 's/{-}arch/{+}arch/'; do
  sed "$mistake" short.jc >bad.jc
  run qconf -Mjc bad.jc
done
run qconf -djc short
printf 'jcname short\nvariant_list fixed\n' >bad.jc
run qconf -Mjc bad.jc

echo '# What it names stays'
add_complex 'lic lic INT <= YES YES 0 0'
printf 'name sky\n' >sky && qconf -Aprj sky >/dev/null 2>&1
printf 'jcname paid\nvariant_list big\nP sky\nl_hard UNSPECIFIED,[big=licence=1]\n' >paid.jc
run qconf -dry -Ajc paid.jc
sed -i s/licence/lic/ paid.jc
qconf -Ajc paid.jc >/dev/null
run qconf -dce lic
run qconf -dprj sky

echo '# A default class, a JSV that names one, and a restart'
set_conf default_jc short.large
set_queue jc_list short.large
qconf -km >/dev/null 2>&1
await '! qconf -sh'
start_qmaster
run alice qsub -sync r -clears l_hard h_vmem -j n wait.sh
asked 5
detail 2 'hard resource_list'
set_conf default_jc none enforce_jc true
run alice qsub -b y true
file class.jsv <<'END'
#!/bin/sh
jsv_on_start() { :; }
jsv_on_verify() { jsv_set_param jc short; jsv_correct ''; }
. "$SGE_ROOT/util/resources/jsv/jsv_include.sh"
jsv_main
END
set_conf jsv_url "$PWD/class.jsv"
alice qsub -l h_rt=9999 -b y true >/dev/null
detail 6 'hard resource_list|jc_name'
check 'a queue takes only its classes' 'qstat -why 6 | grep "is not in jc_list"'
