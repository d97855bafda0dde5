"""Makes qconf's files from the grammar, with the slips that people make."""
import re

import objects_values as values

KEYED = {'queue': values.QUEUE, 'host': values.HOST, 'hostgroup': values.HOST_GROUP, 'pe': values.PE,
         'checkpoint': values.CHECKPOINT, 'calendar': values.CALENDAR, 'project': values.PROJECT, 'user': values.USER,
         'userset': values.USERSET, 'scheduler': values.SCHEDULER, 'global': values.CONFIGURATION,
         'local': values.CONFIGURATION}
WEIGHTS = {'queue': 20, 'host': 5, 'hostgroup': 2, 'pe': 6, 'checkpoint': 4, 'calendar': 6, 'project': 2, 'user': 2,
           'userset': 4, 'scheduler': 11, 'global': 11, 'local': 4, 'complexes': 8, 'quota': 8,
           'sharetree': 3, 'edit': 6}

VALUE_SLIPS = (str.upper, str.lower, str.capitalize, lambda v: v.replace(',', ' '), lambda v: v.replace(',', ', '),
               lambda v: v.replace(' ', ','), lambda v: v.replace(',', ' , '), lambda v: v.replace(',', ';'),
               lambda v: v.replace('=', ' = '), lambda v: v.replace(' ', '\t'), lambda v: v + ',', lambda v: v + ';',
               lambda v: f'"{v}"', lambda v: v + ' # why', lambda v: v + '  ', lambda v: '')


def pick(rng, choices):
    return rng.choice(choices.split('|'))


def value_of(rng, choices):
    value = pick(rng, choices)
    return rng.choice(VALUE_SLIPS)(value) if rng.random() < 0.2 else value


def with_overrides(rng, value, choices):
    parts = [f'[{pick(rng, "node1|node2|node2|@rack|@allhosts|NODE1|@nosuch")}={pick(rng, choices)}]'
             for _ in range(rng.choice((1, 1, 2)))]
    if rng.random() < 0.15:
        parts[0] = rng.choice((parts[0].replace('=', ' = ', 1), f'[ {parts[0][1:-1]} ]', parts[0][:-1]))
    return pick(rng, ',|,|,|,|, |, | , | |').join([value, *parts] if rng.random() < 0.95 else parts)


def slip_lines(rng, lines, kind):
    """One slip in the lines or in how they are saved. Returns its name, and the text."""
    at = rng.randrange(len(lines))
    line, key = lines[at], (lines[at].split() or [''])[0]
    in_one_line = {
        'indented': ['  ' + line], 'comment': ['# a note', line], 'indented comment': ['  # a note', line],
        'comment that is continued': ['# a note \\', line], 'blank line': ['', ' \t', line], 'missing key': [],
        'repeated key': [line, line], 'misspelt key': [line.replace(key, key + 'x', 1)],
        'key in capitals': [line.replace(key, key.upper(), 1)],
        'equals sign': [re.sub(r'(\w) +', r'\1=', line, count=1)],
        'continued after the key': [re.sub(r'(\w) +', r'\1 \\\n    ', line, count=1)],
        'other release': [line, pick(rng, values.OTHER_RELEASES.get(kind, ''))],
    }
    text = '\n'.join(lines) + '\n'
    in_the_file = {
        'tabs': re.sub(r'(?m)^( *\w+) +', r'\1\t', text), 'CRLF': text.replace('\n', '\r\n'),
        'no last newline': text[:-1],
        'blanks at the ends': text.replace('\n', ' \n'), 'continued': text.replace(',', ', \\\n    '),
        'continued tightly': text.replace(',', ',\\\n'), 'blank after the mark': text.replace(',', ', \\ \n    '),
        'continued in a word': re.sub(r'(\w)(\w\n)$', r'\1\\\n\2', text), 'cut off': text[:-1] + ' \\\n',
        'shuffled': '\n'.join(rng.sample(lines, len(lines))) + '\n', 'empty': pick(rng, '|\n|# nothing\n'),
    }
    name = rng.choice([*in_one_line, *in_the_file, 'missing key', 'other release'])
    if name in in_the_file:
        return name, in_the_file[name]
    return name, '\n'.join(lines[:at] + in_one_line[name] + lines[at + 1:]) + '\n'


def keyed_lines(rng, kind, varied):
    grammar = KEYED[kind]
    settings = {} if kind == 'local' else {key: choices.split('|')[0] for key, choices in grammar.items()}
    keys = [key for key in grammar if key != 'execd_spool_dir']
    weights = [6 if key.endswith('params') or key == 'complex_values' else 1 for key in keys]
    for key in rng.choices(keys, weights, k=rng.choice((1, 1, 1, 2))):
        value = value_of(rng, grammar[key])
        if kind == 'queue' and key not in ('qname', 'hostlist') and rng.random() < 0.3:
            value = with_overrides(rng, settings[key], grammar[key])
        settings[key] = varied[key] = value
    return [f'{key:<21} {value}' for key, value in settings.items()]


def complex_lines(rng, varied):
    columns = rng.choice(values.COMPLEXES).split()
    varied['without'] = [columns[0]] + ([pick(rng, 'm_thread|m_core|display_win_gui|slots|swap_rate|h_rt|cpu')]
                                        if rng.random() < 0.1 else [])
    for at in rng.sample(range(columns[0] != 'x', 8), rng.choice((0, 1, 1, 2))):
        columns[at] = value_of(rng, values.COMPLEX_COLUMNS[at])
    line = pick(rng, ' | |   |\t').join(columns[:rng.choice((8,) * 20 + (7,))])
    varied['line'] = line + pick(rng, '|' * 20 + ' NO| # why')
    return [varied['line']]


def quota_lines(rng, varied):
    settings = {key: choices.split('|')[0] for key, choices in values.QUOTA.items()}
    if rng.random() < 0.4:
        key = rng.choice(list(settings))
        settings[key] = varied[key] = value_of(rng, values.QUOTA[key])
    varied['limit'] = []
    for _ in range(rng.choice((1, 1, 1, 2))):
        filters = [f'{key} {value_of(rng, choices)}' for key, choices in values.QUOTA_FILTERS.items()
                   if rng.random() < 0.2]
        if rng.random() < 0.1:
            rng.shuffle(filters)
        limits = value_of(rng, values.QUOTA_LIMITS) if rng.random() < 0.5 else 'slots=10'
        varied['limit'].append(' '.join([*filters, *['hosts {*}'] * ('$' in limits and not filters), 'to', limits]))
    return ['{', *(f'   {key:<12} {value}' for key, value in settings.items()),
            *(f'   limit        {rule}' for rule in varied['limit']), '}']


def share_tree_lines(rng, varied):
    first = rng.choice((0, 0, 1, 10))
    names = ['Root', *rng.sample(('default', 'alice', 'bob', 'apollo', 'gemini'), rng.randrange(1, 5))]
    parents = [None] + [rng.choice([0] + [k for k in range(i) if names[k] in ('apollo', 'gemini')])
                        for i in range(1, len(names))]
    nodes = [{'id': first + i, 'name': name, 'type': 0, 'shares': rng.choice((1, 10, 100)),
              'childnodes': ','.join(str(first + k) for k, parent in enumerate(parents) if parent == i) or 'NONE'}
             for i, name in enumerate(names)]
    node, key = rng.choice(nodes), pick(rng, 'name|type|shares|childnodes')
    choices = {'name': 'root|ROOT|staff|default|alice|a.b|a b', 'type': '0|1|2|user', 'shares': values.COUNTS}
    node[key] = varied[key] = value_of(rng, choices.get(key, node['childnodes']))
    sign = pick(rng, '=|=|=|=|=|=| = | ')
    return [f'{key}{sign}{value}' for node in nodes for key, value in node.items()]


def edit(rng):
    kind, names, grammar, keys = rng.choice(values.EDITS[:1] * 3 + values.EDITS)
    key = rng.choice(keys.split())
    value = rng.choice(grammar[key].split('|')[:6])
    if kind == 'queue' and key != 'hostlist' and rng.random() < 0.1:
        value = f'[node1={value}]'
    return [pick(rng, '-aattr|-mattr|-rattr|-dattr'), kind, key, value, pick(rng, names)]


def generate(rng):
    """`varied` has what differs from a plain file, and `slip` what else is odd about it."""
    kind, = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    if kind == 'edit':
        return {'kind': kind, 'varied': {}, 'slip': None, 'words': edit(rng)}
    varied = {}
    special = {'complexes': complex_lines, 'quota': quota_lines, 'sharetree': share_tree_lines}
    lines = special[kind](rng, varied) if kind in special else keyed_lines(rng, kind, varied)
    slip, text = slip_lines(rng, lines, kind) if rng.random() < 0.3 else (None, '\n'.join(lines) + '\n')
    return {'kind': kind, 'varied': varied, 'slip': slip, 'text': text}
