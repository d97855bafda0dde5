"""What the kinds that submit jobs share: a cluster in which nothing starts, and the reading of a job."""
import os
import re
import subprocess
from pathlib import Path

HOME = Path('/srv/home/alice')
SET_UP = r'''
sed 's/ node1$/ node1 node1.lab.test/; s/ node2$/ node2 n2/; $a 192.0.2.99 spare' /srv/lab/hosts >hosts
cat hosts >/srv/lab/hosts
add_complex 'card cd INT <= YES YES 0 0' 'scratch scratch MEMORY <= YES JOB 0 0' 'fast fast BOOL == YES NO 0 0' \
  'tag tag STRING == YES NO NONE 0' 'excl excl BOOL EXCL YES YES 0 0' 'weight weight DOUBLE <= YES NO 0 0'
add_queue long.q
add_project ocean
printf '%s\n' 'ckpt_name snap' 'interface USERDEFINED' {ckpt,migr,restart,clean}'_command NONE' 'ckpt_dir /tmp' \
  'signal NONE' 'when xs' >snap && quietly qconf -Ackpt snap
quietly qconf -au alice deadlineusers
quietly qmod -d '*'
set_sched schedd_job_info false schedule_interval 0:10:0 flush_submit_sec 0 flush_finish_sec 0
echo '-l h_rt=60 -N more' | file more
echo true | file plain.sh
quietly alice qsub -N first plain.sh
quietly alice qsub -N tasks -t 1-4 plain.sh
'''
# These say nothing of how the input was read. Successors are other inputs, and are compared by their predecessors.
CHANGING = {'job_number', 'exec_file', 'submission_time', 'version', 'directive_prefix', 'jid_successor_list',
            'ja_ad_successor_list'}


def prepare():
    subprocess.run(['bash', '-c', 'source "$0"' + SET_UP, Path(__file__).parent / '../lab/case.sh'], check=True)


def alice(*command, **options):
    kept = {name: os.environ[name] for name in ('PATH', 'SGE_ROOT', 'SGE_QMASTER_PORT')}
    return subprocess.run(command, user='alice', group='alice', extra_groups=[], cwd=HOME, capture_output=True,
                          env={**kept, 'HOME': str(HOME), 'LOGNAME': 'alice', 'GIVEN': 'a value'}, timeout=60,
                          text=True, errors='replace', input='', **options)


def submit(*arguments):
    """The job's number, or a refusal."""
    done = alice('qsub', *arguments)
    number = re.search(r'^(?:Your job\S* )?(\d+)', done.stdout, re.M)
    if done.returncode == 0 and number:
        return int(number[1])
    return {'refused': (done.stderr + done.stdout)[-300:]}


def numbers_in(ranges):
    spans = [re.fullmatch(r'(\d+)(?:-(\d+))?(?::(\d+))?', text).groups() for text in ranges.split(',')]
    return sorted({n for a, b, step in spans for n in range(int(a), min(int(b or a), 200) + 1, int(step or 1))})


def meaning(key, value):
    """Without what only the listing does differently: order, repeats, and NONE for nothing."""
    if key.endswith(('path_list', 'shell_list')):
        return value.split(',')[0]  # 8.1.9 shows the first alone
    if key == 'job-array tasks':
        return numbers_in(value)
    if key == 'parallel environment':
        return [value.split(' range: ')[0], numbers_in(value.split(' range: ')[1])]
    if key == 'checkpoint_attr':
        return sorted(value.strip())
    if key == 'job_args':
        return value.replace('NONE', '')
    if key in ('env_list', 'context'):
        return dict(re.sub('=NONE$', '=', item).partition('=')[::2] for item in value.split(','))
    if key.endswith(('_list', '_list (req)')):
        return sorted(set(value.split(',')))
    return value


def read(numbers):
    """What qstat says of each of these jobs."""
    jobs = {}
    for text in alice('qstat', '-j', ','.join(map(str, numbers))).stdout.split('=' * 62 + '\n')[1:]:
        # 8.1.9 lists a TERM without a value, whatever was asked for.
        text = re.sub(r'^env_list: *TERM=NONE$|\bTERM=NONE,', '', text.split('\nscheduling info:')[0], flags=re.M)
        lines = re.findall(r'^([^:\n]*):? *(.*)$', text, re.M)
        jobs[int(dict(lines)['job_number'])] = {
            key: meaning(key, value) for key, value in lines if key and key not in CHANGING}
    for row in alice('qstat').stdout.splitlines()[2:]:
        jobs.get(int(row.split()[0]), {})['held'] = 'hqw' in row
    return jobs


def observe_each(inputs, try_one):
    """try_one() gives a job's number or a refusal. The jobs are read and deleted a hundred at a time."""
    answers = []
    for start in range(0, len(inputs), 100):
        results = [try_one(given) for given in inputs[start:start + 100]]
        jobs = read([1] + [result for result in results if isinstance(result, int)])
        answers += [{'read': jobs[result]} if isinstance(result, int) else result for result in results]
        others = [row.split()[0] for row in alice('qstat').stdout.splitlines()[2:] if int(row.split()[0]) > 2]
        alice('qdel', *others)
    return answers
