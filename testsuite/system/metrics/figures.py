"""figures.py: compares /metrics with what the commands say, and prints a line for each subject."""
import json
import math
import re
import subprocess
import urllib.request
from collections import Counter

STATES = {'qw': 'pending', 'hqw': 'held', 'Eqw': 'error', 'r': 'running', 's': 'suspended'}


def ask(command, member):
    return json.loads(subprocess.check_output(command.split() + ['-fmt', 'json']))[member]


def scrape():
    """Each metric's values, by the values of their labels."""
    with open('token') as token:
        headers = {'Authorization': 'Bearer ' + token.read().strip()}
    text = urllib.request.urlopen(urllib.request.Request('http://127.0.0.1:9464/metrics', headers=headers)).read()
    found = {}
    for name, labels, value in re.findall(r'^(\w+)(?:\{(.*)\})? (\S+)$', text.decode(), re.M):
        found.setdefault(name, {})[' '.join(re.findall(r'="([^"]*)"', labels))] = float(value)
    return found


def compare(name, expected, tolerance=0.0, show=True):
    """What is not expected must be 0."""
    got = metrics[name]
    wrong = {key: (got.get(key), expected.get(key, 0)) for key in {*got, *expected}
             if not math.isclose(got.get(key, math.nan), expected.get(key, 0), rel_tol=tolerance)}
    figures = (f'{key} {value:.12g}'.strip() for key, value in sorted(got.items()) if value)
    shown = ', '.join(figures) if show else 'agrees'
    print(name, f'WRONG (metric, command): {wrong}' if wrong or not any(expected.values()) else shown)


def total(pairs):
    sums = Counter()
    for key, value in pairs:
        sums[key] += value
    return sums


def queue_of(job):
    return job['grants'][0]['queue'] if job['grants'] else job['hard_queues'][0]


def compare_jobs():
    jobs = ask('qstat -u * -g d -r', 'jobs')
    for prefix, subject in (('sge', lambda job: ''), ('sge_user', lambda job: job['owner']), ('sge_queue', queue_of),
                            ('sge_project', lambda job: job['project'] or '(none)')):
        keys = [f"{subject(job)} {STATES[job['state']]}".strip() for job in jobs]
        compare(prefix + '_jobs', Counter(keys))
        compare(prefix + '_slots', total(zip(keys, (job['slots'] for job in jobs))))
    causes = ask('qstat -why -g c -u *', 'causes')
    compare('sge_waiting_jobs', total((row['cause'], row['tasks']) for row in causes))
    compare('sge_waiting_slots', total((row['cause'], row['slots']) for row in causes))


def compare_capacity():
    queues = ask('qstat -f', 'queues')
    compare('sge_queue_capacity_slots', total((row['queue'], row['total']) for row in queues))
    compare('sge_host_capacity_slots', total((row['host'], row['total']) for row in queues))
    compare('sge_host_used_slots', total((row['host'], row['used']) for row in queues), show=False)
    compare('sge_capacity_slots', total(('', row['total']) for row in queues))
    hosts = {host['name']: host for host in ask('qhost -F', 'hosts')}
    nodes = [hosts['node1'], hosts['node2']]
    compare('sge_memory_installed_bytes', {'': sum(host['load']['mem_total'] for host in nodes)}, 0.001, False)
    booked, capacity = metrics['sge_resource_booked'], metrics['sge_resource_capacity']
    for name, host in ('licence', 'global'), ('gpu', 'node1'):
        print(name, booked[name], 'of', capacity[name], 'and qhost has', hosts[host]['resources'][name], 'free')
    print('m_mem_free', booked['m_mem_free'] / 2 ** 20, 'MiB of what is installed:',
          math.isclose(capacity['m_mem_free'], metrics['sge_memory_installed_bytes'][''], rel_tol=0.001))


def compare_policies():
    """Usage decays and running jobs spend, so the metric lies between two looks."""
    def look():
        nodes, budgets = ask('sge_share_mon -c 1', 'nodes'), ask('qquota -budget', 'budgets')
        return {**{('sge_share_' + name, row['node_name']): row[member] for row in nodes for name, member in
                   (('target_ratio', 'long_target_share'), ('actual_ratio', 'actual_share'), ('usage', 'usage'))},
                **{('sge_budget_' + name, row['name']): row[name] for row in budgets
                   for name in ('amount', 'spent', 'claimed')}}
    before, got, after = look(), scrape(), look()
    for name, key in before:
        low, high = sorted((before[name, key], after[name, key]))
        if not low * 0.999 - 0.01 <= got[name].get(key, math.nan) <= high * 1.001 + 0.01:
            print(name, key, 'WRONG:', got[name], 'is not between', low, 'and', high)
    print('shares and budgets:', *sorted({key for _, key in before}))


def compare_ends():
    ended = ask('qacct -j -brief', 'runs')
    compare('sge_job_ends_total', Counter(row['state'] for row in ended))
    print('submitted', metrics['sge_jobs_submitted_total'][''], 'started', metrics['sge_jobs_started_total'][''],
          'waits', metrics['sge_job_wait_seconds_count'][''])


metrics = scrape()
compare_jobs()
compare_capacity()
compare_policies()
compare_ends()
