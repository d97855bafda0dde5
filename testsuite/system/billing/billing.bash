# shellcheck shell=bash
# What the cases of billing share.
# shellcheck source=testsuite/lab/faults.sh
source "${BASH_SOURCE[0]%/*}/../../lab/faults.sh"

# add_budget NAME AMOUNT [KEY VALUE]...
add_budget() {
  printf 'name %s\namount %s\nperiod year\n' "$1" "$2" >budget.conf && set_keys budget.conf "${@:3}" && quietly qconf -Abudget budget.conf
}

log_mailer_arguments() {
  printf '#!/bin/sh\necho "$*" >>/srv/lab/letters\n' | file mailer
  install -m 666 /dev/null /srv/lab/letters
  set_conf mailer "$PWD/mailer"
}

# holds EXPRESSION QACCT_OPTION...: in Python, of the report `d`, its total `t`, and its rows `r` by their first key.
holds() {
  qacct -fmt json "${@:2}" | python3 -c "
import json, sys
d = json.load(sys.stdin)
r, t = {next(iter(row.values())): row for row in d['report']}, d['total']
near = lambda a, b: abs(a - b) <= 0.002 * max(a, b)
assert $1, d"
}

# granted JOB: what its record says, without the times.
granted() {
  python3 -c "
import json, sys
for line in open('$common/accounting.jsonl'):
    record = json.loads(line)
    for place in record['granted'] if record['job_number'] == $1 else []:
        print(place['hostname'], place['slots'], *sorted(
            ' '.join(key if key in ('from', 'until') else f'{key}={value}' for key, value in resource.items()) + ';'
            for resource in place.get('resources', []) if resource['name'] != 'm_mem_free'))"
}

budget_figure() { qquota -budget -fmt json | python3 -c "import json, sys; print(next(b for b in json.load(sys.stdin)['budgets'] if b['name'] == '$1')['$2'])"; }

# agrees BUDGET QACCT_OPTION...: what it has spent is the cost of that report.
agrees() { holds "t['cost'] == $(budget_figure "$1" spent) > 0" -report "${@:2}"; }
