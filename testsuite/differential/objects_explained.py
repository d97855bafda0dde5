"""The differences in qconf's files that doc/compatibility.md gives reasons for."""
import re

WHOLE = r'\+?(\d{1,9}(\.0|e\d|[kK])?|4294967295|0[xX]\w+)'
TIME = r'(?i:[\d.]*:[\d.]*:[\d.]*|[\d.]+(e\d)?|0x\w+|inf|infinity)'
# What a refusal says that a key takes, and the values that it must then not have refused.
FORMS = {'a whole number': WHOLE, 'true or false': '(?i:true|false|yes|no|on|off|[tfyn01])', 'seconds or hours': TIME,
         'a number such as 0.25': r'[-+]?[\d.]+([eE]-?\d)?', 'a number such as 4096': r'[\d.]+[kmgtKMGT]?',
         'items of the form': r'\w+(=.*)?', 'log_err': '(?i:log_(err|warning|info))',
         'false, true or': '(?i:true|false)',
         'a signal': r'(?i:(sig)?(term|tstp)|none|default)', 'an absolute path': '/.*', 'TRUE, PDC': '(?i:pdc)'}
SHORTCUTS = {'li': 'lic', 'mf': 'mem_free'}


def written(given):
    return given.get('text') or ' '.join(given.get('words', ()))


def refusal(pattern, holds=lambda given, *groups: True):
    def predicate(given, ours, theirs):
        found = re.search(pattern, ours.get('refused', ''))
        return bool(found and holds(given, *found.groups()))
    return predicate


def any_of(*predicates):
    return lambda *outcome: any(predicate(*outcome) for predicate in predicates)


def is_malformed(given, form, value):
    return any(form.startswith(words) and not re.fullmatch(valid, value) for words, valid in FORMS.items())


def is_in_depth_first_order(given):
    """Whether each node of a share tree's file comes right after its parent, or after all below its elder sibling."""
    nodes = dict(re.findall(r'(?s)\bid\W+(\d+).*?childnodes\W+([^\n]*)', written(given).replace('\\\n', '')))

    def walk(node):
        return [node] + [below for child in re.findall(r'\d+', nodes.get(node, '')) for below in walk(child)]
    return not nodes or walk(min(nodes, key=int)) == list(nodes)


def usual_form(value):
    """The parts of a value for all hosts and for single ones, each as its last entry for each name."""
    def entries(part):
        words = re.findall(r'[^\s,;]+', re.sub(r'^(\+|0(?=\d+$))|"| (?==)|(?<==) ', '', part).lower())
        pairs = (re.sub(r'^-1$', 'infinity', re.sub('^sig', '', word)).partition('=') for word in words)
        return {SHORTCUTS.get(name, name): rest or 'none' for name, _, rest in pairs}
    plain, *overrides = re.split(r',\[', re.sub(r'(^|[ ,])#.*', '', value).replace('h_rt=1:00:00', 'h_rt=3600'))
    pairs = (override.partition('=') for override in overrides)
    return entries(plain), {host.strip().lower(): entries(rest[:-1]) for host, _, rest in pairs}


def is_respelt(given, key, ours, theirs):
    if ours is None or theirs is None:
        return given['slip'] == 'key in capitals' and key.upper() in written(given)
    return key != 'said' and usual_form(ours) == usual_form(theirs)


def is_misread(given, key, ours, theirs):
    """8.1.9 has dropped or changed what the file says."""
    if given['kind'] == 'sharetree':
        return not is_in_depth_first_order(given)
    if given['kind'] == 'complexes':
        return key == 'slots' and (theirs is None or theirs.split()[5] == '1' != ours.split()[5])
    if given['kind'] == 'quota':
        return '"a # b"' in written(given).lower()
    if key == 'queue_sort_method':
        return ours == 'seqno' and 'seq_no' in written(given).lower()
    return given['kind'] in ('global', 'local') and ours and theirs and ours.startswith(theirs + ' ')


def is_whole_edit(given, key, ours, theirs):
    if given['kind'] != 'edit':
        return False
    verb, _, attribute, value, target = given['words']
    if attribute in ('slots', 'h_rt', 'rerun'):
        return verb == '-dattr' and ('@' in target or '[' in value)
    if key == 'said' and re.sub(r'root@master modified .*\n?', '', theirs).strip() == ours.strip():
        return True
    if value.split('=')[0] in SHORTCUTS:
        return key == 'said' and 'Unable to find' in theirs
    return verb in ('-aattr', '-dattr') and (attribute == 'qtype' or bool(re.search('[ ,]', value)))


def reading(rule):
    """The rule explains some key's difference, and one of the rules explains that of each other key."""
    def predicate(given, ours, theirs):
        if 'read' not in ours:
            return False
        keys = [(given, key, ours['read'].get(key), theirs['read'].get(key)) for key in {*ours['read'], *theirs['read']}
                if ours['read'].get(key) != theirs['read'].get(key)]
        return (any(rule(*key) for key in keys) and
                all(is_respelt(*key) or is_misread(*key) or is_whole_edit(*key) for key in keys))
    return predicate


EXPLAINED = [
    ('A file that is empty, or ends on a continuation mark', any_of(
        refusal('is cut off', lambda given: given['slip'] == 'cut off'),
        refusal('is empty$', lambda given: given['slip'] == 'empty'))),
    ('A misspelt key or parameter', any_of(
        refusal('unknown attribute name "(.*)"', lambda given, key: given['slip'] == 'misspelt key' and key[-1] == 'x'),
        refusal(r'(?i)"(ENABLE_FORCE_QDEL|KEEP_ACTIV|acounting|MONITER)\b.*did you mean'),
        refusal('did you mean|items of the form', lambda given: given['slip'] == 'continued in a word'),
        refusal('(?i)"@?nosuch.*(does not exist|in halflife_decay_list)'),
        refusal('(?:Complex attribute|host group) "(.*)" does not exist',
                lambda given, name: name != name.lower() or '"' in name),
        refusal(r'The built-in complex .*\n.*already exists'))),
    ('A value that is not of the form that its key takes', any_of(
        refusal(r'takes (.*), not "(.*)"$', is_malformed),
        refusal(r'attribute "(\w+)" is (?:not a \w+ value|consumable, and cannot be negative)',
                lambda given, name: re.search(rf'(?i)\b{name} ?= ?(many|high|yes|-1)|'
                                              r'\s(-1|false|true|1g|0:0:0|linux|infinity|\S+[,;"])\s', written(given))),
        refusal(r'"(\w+)=?" is not of the form name=value'),
        refusal('allocation_rule "(.*)" is none of', lambda given, rule: not re.fullmatch(r'0*[1-9]\d*', rule)),
        refusal('needs an allocation_rule|"job_list 5-1"|"[01]" as queue_sort_method|node NONE;|no value given'),
        refusal('"99" is not a valid signal|"20500-20000" ends before|urgency_slots setting "1.5|parsing value ".*""'),
        refusal('"slots" must stay a consumable'), refusal('has 1 columns', lambda given: ' # ' in written(given)),
        refusal('starts with a line of its own', lambda given: given['slip'] in ('repeated key', 'misspelt key')),
        refusal('urgency of complex', lambda given: given['varied']['line'][-1] in ',;'),
        refusal(r'"slots=2\([^)]*" is not of the form|load_formula ".*\+[,;]?" is not a sum'),
        refusal(r'"[^" ]*;[^" ]*" is not|value "".*"" as'),  # a stray semicolon, or quotes
        refusal('must end with "to resource=value"', lambda given: re.search(r'to\s*$', written(given), re.M)),
        refusal('the list of users is empty', lambda given: '{}' in written(given)))),
    ('A name with `=`, a comma or quotes', refusal(
        r'''(Equals sign|Comma|Double Quote) \(.*not allowed|"".*" is not a name|an empty name|"a b" cannot be|'''
        r'''"TEMPLATE"|a complex needs a name|'.' not allowed as first''')),
    ('A relative path for a hook or for `tmpdir`', any_of(
        refusal('path "([^/].*)" must start with'), refusal('needs a tmpdir and a shell'),
        refusal('(?i)unknown variable "home"'))),
    ('Settings that contradict each other',
     refusal('NONE or a list, not both|is multiply defined|is already in department|'
             '"weight_department" appears more than once')),
    ('A value is shown in one form', reading(is_respelt)),
    ('A file is read as it is written', any_of(
        reading(is_misread), refusal('found project .* in project', lambda given: not is_in_depth_first_order(given)))),
    ('`qconf -aattr` and `-dattr`',
     any_of(reading(is_whole_edit), refusal('is not a list, so nothing can be deleted'))),
]
