"""The grammar of submit options, and the slips that people make in them."""

YES_NO = ['y', 'n', 'yes', 'no'] * 4 + ['Y', 'N', 'YES', 'No', 'true', 'false', '1', '0', 'oe', 'eo', 'ye', 'y,', '']
HOSTS = ['node1', 'node2'] * 3 + [
    'NODE1', 'n2', 'node1.lab.test', '192.0.2.12', 'localhost', 'master', 'spare', 'nowhere']
HOST_PATTERNS = [
    'node*', 'node[12]', 'node?', '!node1', 'node1|node2', '(node1|node2)', '!(node1|spare7)', '*', 'n2|node1',
    "'node1*'", "!('node1*'|spare7)", '!node1&!node2', 'node1,node2', '"node1|node2"', 'node[1', '(node1',
    'node1||node2', '@allhosts']
SIZES = ['4G', '512M', '2g', '100m', '1.5G', '4096', '1T', '64k', '8K'] * 2 + [
    '4GB', '4gb', '4Gb', '4GiB', '512MB', '.5G', '1e3', '0x10', '010G', '0', '-1', '+2G', 'INFINITY', 'infinity', 'inf',
    '4 G', '4,5G', '4.G', 'G', '', '$MEM', '${MEM}G', '4Gx', '1t', '100B', 'unlimited', '1:00:00', 'true']
TIMES = ['1:00:00', '24:00:00', '3600', '0:10:0', '00:05:00', '168:00:00'] * 2 + [
    '24:00', '::30', ':10:', '1::', '2h', '2d', '30m', '90s', '1:00:00:00', '1-00:00:00', '0:90:00', '1.5:00:00', '1k',
    'INFINITY', '0', '-1', '010:00:00', '08:09:00', '', '1.5', '1:00:00.5', 'HH:MM:SS', '0x10', '1e3', '10:00:00:',
    '-1:0:0']
COUNTS = ['1', '2', '4', '16'] * 4 + [
    '0', '-1', '+2', '1.5', '2.0', '04', '010', '0x2', '1k', '1e2', '', 'two', '$N', '2x', '4294967296', 'true',
    'false', 'INFINITY', '1:0:0']
TRUTHS = ['true', 'TRUE', 'false', '1', '0'] * 2 + ['True', 't', 'F', 'y', 'yes', 'no', '2', '1.0', '']
RESOURCES = {
    'h_vmem': SIZES, 'mem_free': SIZES, 'mf': SIZES, 's_vmem': SIZES, 'h_stack': SIZES, 'scratch': SIZES,
    'h_rt': TIMES, 's_rt': TIMES, 'h_cpu': TIMES, 'card': COUNTS, 'cd': COUNTS, 'num_proc': COUNTS, 'weight': COUNTS,
    'fast': TRUTHS, 'excl': TRUTHS, 'hostname': HOSTS + HOST_PATTERNS, 'h': HOSTS + HOST_PATTERNS,
    'arch': ['lx-amd64', 'lx*', 'lx-amd64|lx-x86', '"lx*"', '', 'a b', '!sol*', 'lx-amd64;'],
    'tag': ['red', 'RED', 'a=b', '', 'a|b', 'a:b', '(a', "it's"], 'qname': ['all.q', '*.q', 'none.q'],
}
QUEUES = ['all.q', 'long.q'] * 4 + [
    '*', '*.q', 'all.q@@allhosts', '@@allhosts', '@node1', '*@node2', 'all.q@node*', 'ALL.Q', 'all.q@', '!long.q',
    'all.q|long.q', 'short.q', 'short*', 'all.q@!node1', 'NONE', 'all.q@(node1|node2)', "all.q@'node1'", 'all.q@spare',
    '@allhosts', 'all.q@@all*']
PATHS = ['log', 'logs/', '/tmp/out.txt', '$HOME/x.$JOB_ID', '~/log', './a.log', '/dev/null'] * 3 + [
    '$JOB_NAME.$TASK_ID.o', 'my log', ':log', 'a:b.log', '/tmp/12:30.log', 'log:', 'a=b.log', '%j.out', '$PWD/log',
    '../x', 'log,other', '${HOME}/o', 'a\\ b', ':', '', '-', 'NONE', '`pwd`/o', '$(pwd)/o', 'C:\\logs', 'run#1.log',
    ':a:b']
ADDRESSES = ['ann@example.org', 'ann'] * 3 + [
    '$USER@example.org', '${USER}@post', '<your_email>', '<ann@example.org>', '[user]@example.org', 'your email',
    'a@b@c', '@example.org', 'ann@', 'a.b+c@example.org', '{{mail}}', 'YOUR_EMAIL_HERE',
    'ann@example.org;bob@example.org', '-x', '|cat', '/tmp/box', 'jörg@example.org', '$(whoami)@post',
    'ann(at)example.org', 'NONE', '', '...', 'mailto:a@b', '+a@b']
NAMES = ['align', 'my_job', 'Job-1.2'] * 4 + [
    '1st', 'my job', 'a/b', 'a:b', 'a@b', '$NAME', '${NAME}_x', 'a*', 'a,b', 'a=b', 'näme', '-x', 'all', 'NONE', '',
    '.x', '<name>', 'a(1)', 'a[1]', 'a%b', 'a|b', 'a\\b', 'run#2', "it's", '{x}', 'a;b', '!a', 'a&b']
VARIABLES = ['A=1', 'B=two', 'GIVEN', 'PATH'] * 3 + [
    'MISSING', 'A=', 'A=b=c', 'A="x,y"', "A='x y'", 'A=x y', 'A = 1', '=1', 'A=$HOME', 'A=#1', '1A=2', 'A-B=1', 'A=a:b',
    'A="x"', 'A=x\\,y', 'A="x', 'A=NONE', 'NONE', 'A=""']
JOBS = ['1', '2', 'first', 'tasks', 'fir*'] * 2 + [
    '999999', 'unknown', '1.1', '2.1-3', '0', '-1', '$JOB', 'NONE', '', '1x', 'first|tasks', '01', '1:2', 'a/b']
TASKS = ['1-10', '1-10:2', '5', '1-4'] * 4 + [
    '1-', '-5', '5-1', '0-9', '1,2,3', '1-3,7', '1:10', '1-10:0', '1-10:20', '1-$N', '1-10%2', '1..10', '3-3', '1-10:',
    '01-010', '+1-3', '1-100000', '', '1-2.5', '1:10:2', '[1-5]', '1-1e2', '-', '5-', '1-0x10', '2-9:3', '10-1:3',
    '1-10:-1']
SLOTS = ['2', '4', '8'] * 4 + [
    '2-8', '-4', '2-', '8-2', '1,2,4', '0', '0-4', '2-8:2', '$N', '2.0', '4x', '', '02', '2:4', '-', '+2', '1-2,4-',
    '4,2', '2,2', '1-4,2-6', '1,2,3', '2-:2']
DATES = ['203501011200', '3501011200', '203501011200.30'] * 3 + [
    '01011200', '200001011200', '203502301200', '2035-01-01', '12:00', '203501012400', '203501011200.5',
    '203501011200.61', '20350101120000', 'now', '196901011200', '203901011200', '203513011200', '', '203501011200.',
    '7001011200']
BINDINGS = [['linear:2'], ['striding:2:2'], ['explicit:0,0'], ['set', 'linear:1'],
            ['env', 'linear:2'], ['pe', 'linear:1']] * 2 + [
    ['linear'], ['linear:slots'], ['linear:2:0,0'], ['striding:2:2:0,1'], ['explicit:0,0:0,1'], ['linear:0'],
    ['linear:$N'], ['LINEAR:2'], ['linear:2:'], ['striding:2'], ['explicit:0,0:0,0'], ['linear:2x'], ['env'],
    ['linear:-1'], ['none']]
SHELLS = ['/bin/bash'] * 4 + [
    'bash', '/usr/bin/env bash', '/bin/bash -l', 'node1:/bin/sh,/bin/bash', ':/bin/sh', '$SHELL', 'localhost:/bin/sh',
    '/bin/sh,/bin/bash', '']
EVENTS = ['bea', 'e', 'abe', 'n', 'eas'] * 2 + ['b,e', 'b e', 'BEA', 'an', 'na', 'ALL', 'end', 'ee', '', 'abes,', 'f']
PRIORITIES = ['0', '-10', '-1023'] * 2 + ['-1024', '5', '+0', '-1.5', '-010', 'low', '', '-5x', '-0x10', '-1e2']
PES = ['smp', 'mpi'] * 4 + ['m*', '"mpi*"', 'SMP', 'smp|mpi', 'orte', '*', '!smp', 'NONE']


def several(rng, one):
    """A list, mostly of one."""
    count = rng.choice([1, 1, 1, 2, 2, 3])
    separator = rng.choice([','] * 12 + [', ', ' ', ',,', ';', ' , ', ':'])
    start = rng.choice([''] * 30 + [','])
    return start + separator.join(one(rng) for _ in range(count)) + rng.choice([''] * 20 + [','])


def resource(rng):
    name = rng.choice(list(RESOURCES))
    value = rng.choice(RESOURCES[name])
    name = rng.choice([name] * 40 + [name.upper(), 'walltime', 'slots'])
    slips = [name, name, f'{name} = {value}', f'{name}=={value}', f'{name}="{value}"']
    return rng.choice([f'{name}={value}'] * 24 + slips)


def queue(rng):
    return rng.choice(QUEUES) if rng.random() < 0.8 else 'all.q@' + rng.choice(HOSTS)


def paths(rng):
    if rng.random() < 0.7:
        return rng.choice(PATHS)
    return ','.join(rng.choice(HOSTS + ['']) + ':' + rng.choice(PATHS) for _ in range(rng.choice([1, 1, 2])))


def one_of(values):
    return lambda rng: [rng.choice(values)]


def list_of(values):
    return lambda rng: [several(rng, values if callable(values) else lambda rng: rng.choice(values))]


# An option's weight, and what makes its arguments.
OPTIONS = {
    '-l': (16, list_of(resource)), '-q': (5, list_of(queue)), '-masterq': (1, list_of(queue)),
    '-o': (5, lambda rng: [paths(rng)]), '-e': (2, lambda rng: [paths(rng)]), '-i': (1, lambda rng: [paths(rng)]),
    '-S': (2, one_of(SHELLS)),
    '-wd': (2, one_of(PATHS)), '-N': (4, one_of(NAMES)), '-A': (1, one_of(NAMES)), '-M': (4, list_of(ADDRESSES)),
    '-m': (3, one_of(EVENTS)),
    '-v': (4, list_of(VARIABLES)), '-ac': (1, list_of(VARIABLES)), '-sc': (1, list_of(VARIABLES)),
    '-dc': (1, list_of(['A', 'B', 'A=1'])), '-hold_jid': (3, list_of(JOBS)), '-hold_jid_ad': (1, list_of(JOBS)),
    '-t': (4, one_of(TASKS)), '-tc': (1, one_of(COUNTS)), '-js': (1, one_of(COUNTS)),
    '-ar': (1, one_of(['0', '7', 'x', ''])),
    '-p': (1, one_of(PRIORITIES)),
    '-pe': (4, lambda rng: [rng.choice(PES), rng.choice(SLOTS)]),
    '-P': (1, one_of(['ocean'] * 3 + ['Ocean', 'NONE', 'none', 'oc*', 'land', ''])),
    '-a': (1, one_of(DATES)), '-dl': (1, one_of(DATES)), '-binding': (2, lambda rng: list(rng.choice(BINDINGS))),
    '-ckpt': (1, one_of(['snap', 'snap', 'none', 'NONE', 'sn*'])),
    '-c': (1, one_of(['n', 's', 'sx', 'm', 'r', '1:00:00', '600', 'S', 's,x', '0', '', 'sn', '10:00'])),
    '-w': (1, one_of(['e', 'n', 'w'] * 2 + ['E', 'err', '', 'none'])),
    '-j': (3, one_of(YES_NO)), '-r': (1, one_of(YES_NO)), '-R': (1, one_of(YES_NO)), '-shell': (1, one_of(YES_NO)),
    '-b': (1, one_of(YES_NO)), '-pty': (1, one_of(YES_NO)), '-now': (1, one_of(['n', 'no', 'N', 'false'])),
    '-sync': (1, one_of(['n', 'no', 'N', 'false'])), '-u': (1, one_of(['alice', 'bob', '*'])),
    '-ot': (1, one_of(COUNTS)),
    '-display': (1, one_of([':0'])), '-C': (1, one_of(['#$', '#PBS', ''])), '-@': (1, one_of(['more', 'missing'])),
    **{flag: (weight, lambda rng: []) for flag, weight in [
        ('-cwd', 3), ('-V', 2), ('-h', 1), ('-notify', 1), ('-hard', 1), ('-soft', 2), ('-clear', 1), ('-terse', 1),
        ('-verbose', 1), ('-noshell', 1), ('-nostdin', 1), ('-inherit', 1)]},
}


def option(rng, without=()):
    """One option with its arguments, as a list of words."""
    flags = [flag for flag in OPTIONS if flag not in without]
    flag = rng.choices(flags, [OPTIONS[flag][0] for flag in flags])[0]
    words = [flag, *OPTIONS[flag][1](rng)]
    slip = rng.randrange(120)
    if slip < 6:
        return [words[:-1], [''.join(words)], ['='.join(words)], words + ['extra'], ['-' + flag, *words[1:]],
                [flag.swapcase(), *words[1:]]][slip]
    return words
