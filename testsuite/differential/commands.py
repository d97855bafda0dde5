"""Command lines of qsub and qalter."""
import jobs
import options
from jobs import prepare  # noqa: F401
from job_differences import EXPLAINED  # noqa: F401

OPERANDS = [['plain.sh']] * 8 + [['asks.sh']] * 4 + [
    ['./plain.sh', 'one', 'two words'], ['plain.sh', '-N', 'late'], ['--', 'plain.sh'], ['plain.sh', '--', 'x'],
    ['-b', 'y', 'sleep', '1'], ['-b', 'y', 'echo a; echo b'], ['-b', 'y', '/bin/true'], ['plain.sh', '']]
ASKS = '#$ -l h_rt=100,card=1 -q all.q -o old.log -M bob@example.org -m b -v A=0,Z=9 -ac A=0,Z=9 -hold_jid 1\ntrue\n'


def generate(rng):
    altering = rng.random() < 0.25
    without = ['-u'] * altering  # it would change the jobs of other inputs
    words = [word for _ in range(rng.choice([1, 1, 2])) for word in options.option(rng, without)]
    return ['qalter', *words] if altering else ['qsub', *words, *rng.choice(OPERANDS)]


def try_one(words):
    if words[0] == 'qsub':
        return jobs.submit(*words[1:])
    number = jobs.submit('asks.sh')
    done = jobs.alice(*words, str(number))
    return {'refused': (done.stderr + done.stdout)[-300:]} if done.returncode else number


def observe(inputs):
    (jobs.HOME / 'asks.sh').write_text(ASKS)
    return jobs.observe_each(inputs, try_one)
