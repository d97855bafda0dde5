"""qconf's files and its -aattr options: each is loaded, shown again, and taken back."""
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from objects_explained import EXPLAINED  # noqa: F401
from objects_files import KEYED, generate  # noqa: F401

# What follows -A, -M, -s and -d, and the option that lists the names.
NAMED = {'queue': ('q', '-sql'), 'host': ('e', '-sel'), 'hostgroup': ('hgrp', '-shgrpl'), 'pe': ('p', '-spl'),
         'checkpoint': ('ckpt', '-sckptl'), 'calendar': ('cal', '-scall'), 'project': ('prj', '-sprjl'),
         'user': ('user', '-suserl'), 'userset': ('u', '-sul'), 'quota': ('rqs', '-srqsl')}
# The file's name, and the options that load and show it.
SINGLE = {'global': ('global', '-Mconf', ['-sconf']), 'local': ('node1', '-Mconf', ['-sconf', 'node1']),
          'scheduler': ('file', '-Msconf', ['-ssconf']), 'sharetree': ('file', '-Mstree', ['-sstree'])}
EDITED = {'queue': 'q', 'exechost': 'e', 'hostgroup': 'hgrp', 'pe': 'p'}
SITE_COMPLEXES = ('lic li INT <= YES YES 0 0\nos os RESTRING == YES NO NONE 0\nfast fa BOOL == YES NO 0 0\n'
                  'exclusive excl BOOL EXCL YES YES 0 0\nspeed sp DOUBLE >= YES NO 0 0\n')
before = {}


class Refused(Exception):
    pass


def qconf(*words):
    """Returns all that it printed."""
    try:
        done = subprocess.run(['qconf', *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=20)
    except subprocess.TimeoutExpired:
        revive()
        raise Refused('it hangs') from None
    said = done.stdout.decode(errors='replace')
    if done.returncode and re.search('commlib|unable to (send|contact)|failed receiving', said):
        revive()
    if done.returncode:
        raise Refused(said.strip())
    return said


def revive():
    """Some files bring down the qmaster of 8.1.9. Ours has no such excuse."""
    if os.environ['LAB_KIND'] != 'reference':
        raise SystemExit('qmaster does not answer')
    pid = Path(os.environ['SGE_ROOT'], 'default/spool/qmaster/qmaster.pid').read_text().strip()
    subprocess.run(['kill', '-9', pid], stderr=subprocess.DEVNULL)
    for _ in range(60):
        subprocess.run(['sge_qmaster'], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if subprocess.run(['qconf', '-sh'], capture_output=True).returncode == 0:
            return
        time.sleep(1)
    raise SystemExit('the qmaster of 8.1.9 does not start again')


def load(option, text, name='file'):
    Path(name).write_bytes(text.encode())
    return qconf(option, name)


def add(kind, option='-A', **settings):
    plain = {key: choices.split('|')[0] for key, choices in KEYED[kind].items()}
    load(option + NAMED[kind][0], ''.join(f'{key} {value}\n' for key, value in {**plain, **settings}.items()))


def prepare():
    os.chdir(tempfile.mkdtemp(dir='/srv'))
    os.environ['SGE_SINGLE_LINE'] = '1'
    qconf('-ke', 'node1,node2')
    load('-Mc', qconf('-sc') + SITE_COMPLEXES)
    add('userset', name='staff', entries='alice,bob')
    add('userset', name='guests', type='ACL DEPT', entries='carol')
    for name in 'apollo', 'gemini':
        add('project', name=name)
    for name in 'alice', 'bob':
        add('user', name=name)
    add('checkpoint', ckpt_name='blcr')
    add('calendar', calendar_name='night')
    add('hostgroup', group_name='@rack', hostlist='node1')
    add('pe', '-M', pe_name='make', user_lists='staff')
    add('host', '-M', hostname='node2', complex_values='lic=2', user_lists='staff')
    add('queue', qname='low.q', hostlist='@rack', pe_list='make smp,[node1=smp]', slots='1,[node1=2]',
        complex_values='lic=2')
    before['complexes'] = qconf('-sc')
    for kind, (_, _, show) in SINGLE.items():
        if kind != 'sharetree':
            before[kind] = qconf(*show)
    for kind, (_, listing) in NAMED.items():
        before[kind] = names_of(listing)


def names_of(listing):
    try:
        return set(qconf(listing).splitlines())
    except Refused:
        return set()


def lines_of(text):
    joined = re.sub(r'\\\n *', '', text)
    lines = (re.match(r'\s*([^\s=]*)[ =]*(.*?) *$', line, re.S).groups() for line in joined.split('\n'))
    return [(key, re.sub('[ \t]+', ' ', value)) for key, value in lines if key and key[0] not in '#{}']


def reading_of(text):
    """From each key to its value. Of several lines the last counts, except for a quota's rules."""
    lines = lines_of(text)
    reading = dict(lines)
    if 'limit' in reading:
        reading['limit'] = '\n'.join(value for key, value in lines if key == 'limit')
    if reading.pop('load_values', None):
        del reading['processors']
    return reading


def reading_of_tree(text):
    """From each node's path to its type and shares: the ids are arbitrary."""
    nodes = {node['id']: node for node in map(reading_of, re.split(r'(?m)^(?=id=)', text)[1:])}

    def walk(node, path):
        yield path, f'{node["type"]} {node["shares"]}'
        for child in re.findall(r'\d+', node['childnodes']):
            yield from walk(nodes[child], f'{path}/{nodes[child]["name"]}')
    return dict(walk(nodes['0'], nodes['0']['name']))


def observe_named(given):
    suffix, listing = NAMED[given['kind']]
    said = load('-A' + suffix, given['text'])
    added = re.search('added "(.*)" to', said)
    names = [added[1]] if added else names_of(listing) - before[given['kind']]
    if not names:
        raise Refused(said)
    name, = names
    try:
        return reading_of(qconf('-s' + suffix, name))
    finally:
        try:
            qconf('-dul' if suffix == 'u' else '-d' + suffix, name)
        except Refused:  # a name that no command line can hold
            before[given['kind']].add(name)


def observe_single(given):
    name, option, show = SINGLE[given['kind']]
    said = load(option, given['text'], name)
    if not re.search('modified|added|changed', said):
        raise Refused(said)
    try:
        reading = (reading_of_tree if given['kind'] == 'sharetree' else reading_of)(qconf(*show))
        if given['kind'] == 'local' and 'reprioritize' not in given['text'].lower():
            reading.pop('reprioritize', None)  # 8.1.9 copies the last one that it saw into each configuration
        return reading
    finally:
        if given['kind'] == 'sharetree':
            qconf('-dstree')
        elif given['kind'] != 'local':
            load(option, before[given['kind']], name)


def observe_complexes(given):
    """The reading has the entries that have changed."""
    def entries(text):
        return {key: ' '.join(value.split()) for key, value in reading_of(text).items()}
    others = [line for line in before['complexes'].splitlines(True)
              if line.split()[0] not in given['varied']['without']]
    try:
        load('-Mc', ''.join(others) * (given['slip'] != 'empty') + given['text'])
    except Refused as refusal:
        if not re.fullmatch(r'((The built-in complex .* cannot be deleted|root@.*|warning: .*)\n?)+', str(refusal)):
            raise
    finally:
        old, new = entries(before['complexes']), entries(qconf('-sc'))
        if new != old:
            load('-Mc', before['complexes'])
    return {name: new.get(name) for name in {*old, *new} if new.get(name) != old.get(name)}


def observe_edit(given):
    kind, target = given['words'][1], given['words'][4]
    name = target.split('@')[0] if kind == 'queue' else target
    if name not in before:
        before[name] = re.sub(r'(?m)^load_values.*\nprocessors.*\n', '', qconf('-s' + EDITED[kind], name))
    try:
        said = qconf(*given['words'])
        return {**reading_of(qconf('-s' + EDITED[kind], name)), 'said': said}
    finally:
        load('-M' + EDITED[kind], before[name])


def observe(inputs):
    answers = []
    for given in inputs:
        how = {'complexes': observe_complexes, 'edit': observe_edit}.get(given['kind'])
        try:
            answers.append({'read': (how or (observe_named if given['kind'] in NAMED else observe_single))(given)})
        except Refused as refusal:
            answers.append({'refused': str(refusal)})
    return answers
