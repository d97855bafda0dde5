// The view of one host.

import { act, ask } from './actions.js';
import { query } from './api.js';
import { h } from './dom.js';
import { counted, moment, number, size } from './format.js';
import { jobTable } from './job-table.js';
import { empty, heading, jobLink, loaded, meter, panel, table } from './parts.js';
import { closureText, hostBadge } from './states.js';
import { need, session } from './store.js';

const JOBS_SHOWN = 50;
const CHANGES_SHOWN = 30;
const QUEUE_STATES = {
  a: 'overloaded', A: 'over a suspend threshold', c: 'ambiguous', C: 'suspended by calendar', d: 'disabled',
  D: 'disabled by calendar', E: 'in error', o: 'orphaned', s: 'suspended', S: 'subordinated', u: 'no answer',
};

/**
 * @param {Object} host
 * @returns {Content}
 */
function controls(host) {
  const path = `hosts/${encodeURIComponent(host.name)}`;
  const disabled = host.closures.find(closure => closure.state === 'disabled');
  return [
    disabled && h('button', { key: 'open', onclick: () => act({ path: `${path}/open` }) }, 'Open'),
    host.queues.length > 0 && h('button', { key: 'close', onclick: () => ask({
      title: `Close ${host.name}?`, verb: 'Close host', isDestructive: true,
      reason: (disabled && disabled.reason) || '',
      text: ['Its running jobs go on. No new job starts there until somebody opens it.',
        disabled && disabled.until && ` It will no longer open by itself at ${moment(disabled.until)}.`],
    }, { path: `${path}/close` }) }, disabled && host.state !== 'partly_closed' ? 'Change reason' : 'Close'),
  ];
}

/**
 * @param {Object} host
 * @returns {Content}
 */
function standing(host) {
  const { arch, num_proc: processors, load_avg: load } = host.resources;
  return [
    h('p.byline', hostBadge(host), arch && h('span', arch), processors && h('span', counted(processors, 'processor'))),
    host.closures.length > 0 &&
      panel('Why it is out of service', null, h('div.closures', host.closures.map(closureText))),
    panel('Use', null, h('div.meters', meter('Slots', host.used, host.total, number),
      meter('Load', load, processors, value => number(value, Number.isInteger(value) ? 0 : 2)),
      meter('Memory', host.memory_used, host.memory_total, size))),
  ];
}

/**
 * @param {Object[]} cards
 * @returns {Shape}
 */
function cardsPanel(cards) {
  return panel('Cards', null, h('div.cards', cards.map(({ resource, id, jobs }) =>
    h('div.card', { key: `${resource} ${id}`, class: jobs.length > 0 && 'tinted blue' }, h('b', `${resource} ${id}`),
      jobs.map(({ job, task, owner }) =>
        h('span', jobLink(job, `job ${job}${task ? `.${task}` : ''}`), ` of ${owner}`)),
      !jobs.length && h('span.quiet', 'free')))));
}

/**
 * @param {Object[]} queues
 * @returns {Shape}
 */
function queuesPanel(queues) {
  return panel('Queues', null, queues.length ? table([
    { title: 'Queue', style: 'name', cell: queue => queue.queue },
    { title: 'State', style: 'text',
      cell: queue => [...queue.states || ''].map(letter => QUEUE_STATES[letter] || letter).join(', ') || 'open' },
    { title: 'Used', style: 'number', cell: queue => number(queue.used) },
    { title: 'Reserved', style: 'number wide', cell: queue => number(queue.reserved) },
    { title: 'Slots', style: 'number', cell: queue => number(queue.total) },
  ], queues, { key: queue => queue.queue }) : empty('It is in no queue, so it gets no jobs.'));
}

/**
 * @param {Object[]} changes oldest first
 * @returns {Shape}
 */
function historyTable(changes) {
  const what = ({ kind, object, action, key, old, new: value, detail }) => [`${action} ${kind} ${object}`,
    key && `: ${key} ${old === null ? '' : `${old} → `}${value === null ? 'unset' : value}`,
    detail && [': ', h('bdi', detail)]];
  return changes.length ? table([
    { title: 'When', cell: change => moment(change.time) },
    { title: 'Who', cell: change => change.user || 'qmaster' },
    { title: 'What', style: 'text', cell: what },
  ], [...changes].reverse(), { key: change => change.time }) : empty('Nothing is recorded.');
}

/**
 * @param {string} name
 * @returns {{title: string, content: Content}}
 */
export function hostView(name) {
  const title = `Host ${name}`;
  const entry = need(`hosts/${encodeURIComponent(name)}`);
  if (entry.error && entry.error.code === 'not_found') {
    const advice = h('a', { href: '/hosts' }, 'All hosts');
    return { title, content: [heading(name), empty('The cluster has no such host.', advice)] };
  }
  const found = entry.data && entry.data.hosts[0];
  const { operator, read_only: isReadOnly } = session() || {};
  const jobs = need(`jobs${query({ host: name, state: 'active', fold: true, limit: JOBS_SHOWN })}`);
  const content = () => [
    standing(found),
    found.cards.length > 0 && cardsPanel(found.cards),
    panel('Jobs', h('a', { href: `/jobs${query({ user: '*', host: name, state: 'all' })}` }, 'All, with ended ones'),
      loaded(jobs, list => list.total ? [jobTable(list.jobs, { hasOwners: true }),
        list.total > JOBS_SHOWN && h('p.note', `And ${number(list.total - JOBS_SHOWN)} more.`)]
        : empty('No job runs here.'))),
    h('div.pair', queuesPanel(found.queues), panel('History', null,
      loaded(need(`history${query({ object: found.name, limit: CHANGES_SHOWN })}`,
        { every: 60, version: JSON.stringify(found.closures) }), ({ objects }) => historyTable(objects)))),
  ];
  const mayControl = found && operator && !isReadOnly;
  return { title, content: [heading(name, mayControl && controls(found)), loaded(entry, content)] };
}
