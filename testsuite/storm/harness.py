"""What the storm and the soak share. They run as root on the master of a lab cluster."""
import glob
import os
import subprocess
import sys
import time

CELL = os.environ['SGE_ROOT'] + '/default'
HOME = '/srv/home/alice'
NODES = ['node1', 'node2']
HOSTS = ['master'] + NODES


def run(*command, host='master', user=None, text=None):
    prefix = (['on_host', host] if host != 'master' else []) + (['as_user', user] if user else [])
    return subprocess.run(prefix + list(command), cwd=HOME, input=text or '', capture_output=True, text=True)


def must(*command, **options):
    done = run(*command, **options)
    if done.returncode:
        sys.exit(f'{" ".join(command)} failed: {done.stdout}{done.stderr}')
    return done.stdout


def await_true(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.02)
    return True


def read(path):
    try:
        with open(path) as file:
            return file.read()
    except OSError:
        return ''


def pid_of(host, daemon):
    first = read(f'/srv/lab/{host}.pid').strip()
    return int(read(glob.glob(f'/proc/{first}/root/run/sge/*/{daemon}.pid')[0]))


def has_ended(pid):
    """All its threads, since the last one closes its files."""
    return all(read(path).rpartition(') ')[2][:1] in ('', 'Z', 'X') for path in glob.glob(f'/proc/{pid}/task/*/stat'))


def is_drained():
    listing = run('qstat', '-u', '*')
    return listing.returncode == 0 and not listing.stdout


def set_slots(slots):
    must('qconf', '-rattr', 'queue', 'slots', str(slots), 'all.q')
    must('qconf', '-rattr', 'queue', 'load_thresholds', 'NONE', 'all.q')


def set_conf(key, value):
    lines = [line for line in must('qconf', '-sconf').splitlines() if not line.startswith(key + ' ')]
    with open('/srv/lab/global', 'w') as file:
        file.write('\n'.join(lines + [f'{key} {value}\n']))
    must('qconf', '-Mconf', '/srv/lab/global')


def report(problems):
    """Takes a dict from each promise to what broke it, and ends the program."""
    for promise, breaches in problems.items():
        print(f'WRONG: {promise}: {breaches[:10]}' if breaches else f'ok: {promise}')
    broken = sum(map(bool, problems.values()))
    print(f'{len(problems) - broken} passed, {broken} failed')
    sys.exit(bool(broken))
