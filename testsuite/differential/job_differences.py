"""Where a job is refused or read otherwise than by 8.1.9, on purpose: each with words of its row in the manual."""
import re

RESOURCES = ['hard resource_list', 'soft resource_list']
QUEUES = ['hard_queue_list', 'soft_queue_list', 'master hard queue_list']
PREDECESSORS = ['jid_predecessor_list', 'jid_predecessor_list (req)', 'ja_ad_predecessor_list', 'held']

VARIABLES = ['env_list', 'context']
LISTS = RESOURCES + QUEUES + PREDECESSORS + VARIABLES + ['mail_list']

# In these expressions, a NUL ends each word of a command line.
GAP = r'[\0 \t"\']+'
AFTER_QUOTES = r'^#\$[^#\n]*["\'][^"\'\n]*["\']\S*[ \t]+[^\s#]'
BLANK_IN_LIST = (r'-(q|masterq|v|[asd]c|M|hold_jid\w*)'
                 r'(\0[^\0]* |[ \t]+[^\s"\']*["\'][^"\'\n]*[ \t]|[ \t]+\S*,[ \t]+[^-\s])')

# A row, what the input has, and what the refusal says.
REFUSALS = [
    ('Options after a quoted value', AFTER_QUOTES, '.'),
    ('A blank in a list', BLANK_IN_LIST,
     r'not found|has no name|Unknown option|unknown queue|Parse error|not a \w+ value'),
    ('Quotes protect', r'="[^"]*"', 'has no name'),
    ('An option that lacks its value', r'-t[ \t]+\d*-[ \t]+\S', '.'),
    ('An option that lacks its value', '',
     'must have|no job is named|string "" contains|format "(\\w*:)?" spec|empty name'),
    ('An option that lacks its value', r'\b[hs]_(rt|cpu)(?![=\w])', 'not a time value'),
    ('An option that lacks its value', r'^qalter.*\0-t\0-\0', 'no decimal number'),
    ('`-@` with a missing file', '-@', 'error opening'),
    ('A value that cannot be meant', '', 'Invalid day|ends before it starts|unknown trailer|two files'),
    ('A value that cannot be meant', r'=[ "\']*-', r'not a (time|memory) value'),
    ('A value that cannot be meant', '4294967296|INFINITY', 'invalid (jobshare|task conc)'),
    ('A value that cannot be meant', r'[\0 ,]=', 'a variable has no name'),
    ('A value that cannot be meant', '@.*;', 'unknown queue "[^"]*@[^"]*;'),
    ('A value that cannot be meant', '-binding', r'binding "linear -.* is none of'),
    ('A value that cannot be meant', '-clear', 'belongs to another command|Wrong|invalid'),
    ('`qalter` checks', '^qalter',
     r'checkpointing|master queue|reservation id|not allowed in objectname|not a \w+ value|task concurrency|binding'
     r'|Parse error'),
]

# A row, what the input has, and the lines of qstat -j that may then differ; None for any.
READINGS = [
    ('Options after a quoted value', AFTER_QUOTES, None),
    ('Quotes protect', r'^#\$[^#\n]*["\'][^"\'\n]*#.*["\']', None),
    ('Quotes protect', r'''^#\$.*("[^"\n]*'.*("|$)|'[^'\n]*".*('|$))''', None),
    ('An option that lacks its value', r'-t[ \t]+\d*-[ \t]+[^\s#]', None),
    ('Quotes protect', r'-(l|v|[as]c)\b.*=.*["\']', RESOURCES + VARIABLES),
    ('A blank in a list', BLANK_IN_LIST, LISTS),
    ('A resource named again', r'\b(mf=.*mem_free=.*mf=|mem_free=.*mf=.*mem_free=)', RESOURCES),
    ('A relative `-wd`', '-wd' + GAP + '[^/~$]', ['cwd']),
    ('A later `-M`', r'-M\b.*asks.sh|(?s:-M\b.*-M\b)|-M\b.*(@.*@|[\0 \t,"\']@)', ['mail_list']),
    ('An alias within a pattern', r'n2\|', RESOURCES),
    ('A number with a leading 0', r'\b010', RESOURCES + ['jobshare', 'priority', 'maximum concurrency']),
    ('`-ar 0`', '-ar' + GAP + '0', ['verify_suitable_queues']),
    ('`-hold_jid 0`', r'-hold_jid.*\b0\b', PREDECESSORS),
    ('`-pe NAME -`', r'-pe' + GAP + r'[^\0\s]+' + GAP + r'-(?!\d)', ['parallel environment']),
    ('`-h -h`', r'(?s)-h\b.*-h\b', ['held']),
    ('`qalter` checks', r'^qalter(?=.*-hold_jid).*(NONE|ä)', PREDECESSORS),
    ('`qalter` checks', r'^qalter.*(-cwd|-c\0|-ckpt|ä|my job)',
     ['cwd', 'checkpoint_attr', 'checkpoint_interval', 'job_name', 'account']),
]


def text_of(given):
    return given if isinstance(given, str) else '\0'.join(given) + '\0'


def refuses(trigger, message):
    return lambda given, ours, theirs: re.search(trigger, text_of(given), re.M) and re.search(
        message, ours.get('refused', ''))


def reads(trigger, keys):
    """It explains one of the lines that differ, and other rows explain the rest."""
    def holds(given, ours, theirs):
        if 'read' not in ours or not re.search(trigger, text_of(given), re.M):
            return False
        ours, theirs = ours['read'], theirs['read']
        differing = {key for key in {*ours, *theirs} if ours.get(key) != theirs.get(key)}
        allowed = {key for _, other, more in READINGS if re.search(other, text_of(given), re.M)
                   for key in more or differing}
        return differing & set(keys or differing) and differing <= allowed
    return holds


EXPLAINED = [(row, refuses(*rest)) for row, *rest in REFUSALS]
EXPLAINED += [(row, reads(*rest)) for row, *rest in READINGS]
