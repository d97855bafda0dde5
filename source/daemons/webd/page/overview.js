// The view of the whole cluster.

import { changed, parameters } from './address.js';
import { query } from './api.js';
import { chart } from './chart.js';
import { h } from './dom.js';
import { clock, moment, number, percent, size } from './format.js';
import { jobTable, noJobsYet } from './job-table.js';
import { bar, choices, empty, heading, hostLink, jobLink, loaded, meter, panel, table } from './parts.js';
import { HOST_STATES, closureText, hostBadge } from './states.js';
import { ONCE, need } from './store.js';

const HOURS = ['1', '6', '24'];
const HOSTS_SHOWN = 6;
const JOBS_SHOWN = 5;

/**
 * @param {string} href
 * @param {string} name
 * @param {string} figure
 * @param {string} note
 * @returns {Shape}
 */
function tile(href, name, figure, note) {
  return h('a.tile', { key: name, href }, h('span.quiet', name), h('b', figure), h('span.quiet', note));
}

/**
 * @param {Object} summary
 * @returns {Shape}
 */
function tiles({ slots, jobs, hosts }) {
  const others = counts => counts.filter(([count]) => count).map(([count, text]) => `${number(count)} ${text}`);
  const hostCount = Object.values(hosts).reduce((sum, count) => sum + count, 0);
  const unwell = Object.entries(HOST_STATES).filter(([state]) => state !== 'ok');
  return h('div.tiles',
    tile('/hosts', 'Slots in use', percent(slots.total ? slots.used / slots.total : null),
      [`${number(slots.used)} of ${number(slots.total)}`, ...others([[slots.closed, 'closed']])].join(', ')),
    tile('/jobs?user=*&state=running', 'Running', number(jobs.running),
      ['jobs and tasks', ...others([[jobs.suspended, 'suspended']])].join(', ')),
    tile('/jobs?user=*&state=pending', 'Waiting', number(jobs.pending),
      others([[jobs.held, 'held'], [jobs.error, 'in error']]).join(', ').replace(/^(?=.)/, 'and ') || 'jobs and tasks'),
    tile('/hosts?colour=state', 'Hosts in service', number(hosts.ok),
      [`of ${number(hostCount)}`,
        ...others(unwell.map(([state, { text }]) => [hosts[state], text]))].join(', ')));
}

/**
 * @param {Entry} usage
 * @param {Object} summary
 * @returns {Shape}
 */
function use(usage, { time, resources }) {
  const since = usage.data ? usage.data.samples[0].time : 0;
  const hours = HOURS.find(value => value === parameters().hours) || HOURS[time - since < 3600 ? 0 : 1];
  const periods = HOURS.map(value => [value, `${value} h`]);
  return panel('Use', [
    time - since < hours * 3600 && h('span.note', `Recorded since ${moment(since)}`),
    choices('Period', hours, periods, value => ({ hours: value })),
  ], loaded(usage, ({ samples }) => chart(samples, Number(hours))),
  resources.length > 0 && h('p.note', 'Booked by running jobs'),
  resources.length > 0 && h('div.meters', resources.map(({ name, booked, capacity, is_memory: isMemory }) =>
    meter(name, booked, capacity, isMemory ? size : number))));
}

/**
 * @param {Object[]} causes
 * @param {boolean} isExact whether they name their subjects and first jobs
 * @returns {Shape}
 */
function causeTable(causes, isExact) {
  if (!causes.length) return empty('Nothing waits.');
  const most = Math.max(...causes.map(cause => cause.slots));
  return table([
    { title: 'Cause', style: 'text', cell: cause => cause.text },
    { title: 'Part', style: 'wide gauge', cell: cause => bar([[cause.slots / most, 'amber']]) },
    { title: 'Slots', style: 'number', cell: cause => number(cause.slots) },
    { title: 'Tasks', style: 'number', cell: cause => number(cause.tasks) },
    isExact && { title: 'First job', style: 'number', cell: cause => cause.first_job && jobLink(cause.first_job) },
  ], causes, { key: cause => cause.text });
}

/**
 * @param {Object} summary
 * @returns {Shape}
 */
function waiting({ causes }) {
  if (!parameters().details) {
    return panel('What waits, and why', causes.length > 0 && h('a', { href: changed({ details: 1 }) }, 'Details'),
      causeTable(causes, false));
  }
  const demand = need('demand', { every: ONCE });
  return panel('What waits, and why', h('a', { href: changed({ details: null }) }, 'Live summary'),
    loaded(demand, data => [causeTable(data.causes, true),
      h('p.note', `Counted at ${clock(demand.time)}. The page of a first job has the whole story.`)]));
}

/**
 * @param {Object} summary
 * @returns {Shape}
 */
function care({ hosts, care: ailing }) {
  const states = Object.keys(HOST_STATES).filter(state => state !== 'ok' && state !== 'off' && hosts[state]);
  const count = states.reduce((sum, state) => sum + hosts[state], 0);
  const worstFirst = [...ailing].sort((a, b) => states.indexOf(b.state) - states.indexOf(a.state));
  return panel('Hosts that need care',
    count > HOSTS_SHOWN && h('a', { href: `/hosts${query({ state: states.join() })}` }, `All ${number(count)}`),
    count ? table([
      { title: 'Host', style: 'name', cell: host => hostLink(host.name) },
      { title: 'State', cell: hostBadge },
      { title: 'Why', style: 'text', cell: host => host.closures.map(closureText) },
    ], worstFirst.slice(0, HOSTS_SHOWN), { key: host => host.name }) : empty('No host needs care.'));
}

/**
 * @returns {{title: string, content: Content}}
 */
export function overviewView() {
  const usage = need('usage', { every: 30 });
  const mine = need(`jobs${query({ user: '$user', state: 'all', sort: '-job', fold: true, limit: JOBS_SHOWN })}`);
  const content = summary => [
    summary.scheduler_stopped && h('p.problem', h('span', 'The scheduler is stopped, so no job starts. ',
      'A manager starts it with ', h('code', 'qconf -at scheduler'), '.')),
    tiles(summary),
    use(usage, summary),
    h('div.pair', waiting(summary), care(summary)),
    panel('Your latest jobs', h('a', { href: '/jobs' }, 'All your jobs'),
      loaded(mine, ({ jobs }) => jobs.length ? jobTable(jobs, {}) : noJobsYet())),
  ];
  return { title: 'Overview', content: [heading('Overview'), loaded(need('summary'), content)] };
}
