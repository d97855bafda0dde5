// The view that lists jobs.

import { changed, go, parameters } from './address.js';
import { query } from './api.js';
import { h } from './dom.js';
import { counted, number } from './format.js';
import { jobTable, noJobsYet } from './job-table.js';
import { choices, empty, heading, loaded, searchBox, select } from './parts.js';
import { connection, need } from './store.js';

const PAGE_SIZE = 50;
const LAST_PAGE = 10000 / PAGE_SIZE + 1; // the API's largest offset
const EVERYBODY = '*';
const STATES = [
  ['all', 'Any state'], ['active', 'Not ended'], ['running', 'Running'], ['pending', 'Waiting'], ['held', 'Held'],
  ['error', 'In error'], ['suspended', 'Suspended'], ['ended', 'Ended'], ['completed', 'Completed'],
  ['failed', 'Failed'],
];
const FILTERS = ['user', 'project', 'queue', 'host'];

/** The last list, which stays while the next is fetched. */
let shown = null;

/**
 * @param {Object<string, string>} given
 * @returns {Content} the filters that links have set, each with a way out
 */
function chips(given) {
  return FILTERS.filter(name => given[name] && given[name] !== EVERYBODY).map(name => h('a.chip', {
    key: name, href: changed({ [name]: name === 'user' && EVERYBODY, page: null }),
    'aria-label': `Remove the filter ${name} ${given[name]}`,
  }, `${name}: ${given[name]} ×`));
}

/**
 * @param {number} page
 * @param {number} total
 * @returns {Shape}
 */
function pager(page, total) {
  const pages = Math.ceil(total / PAGE_SIZE);
  const turn = (text, to, isPossible) => h('a.button', {
    key: text, href: changed({ page: isPossible ? to > 1 && to : parameters().page }),
    'aria-disabled': !isPossible && 'true',
  }, text);
  const range = `${number((page - 1) * PAGE_SIZE + 1)} to ${number(Math.min(total, page * PAGE_SIZE))} of `;
  return h('nav.pager', { 'aria-label': 'Pages' },
    h('span.quiet', pages > 1 && range, counted(total, 'job'),
      page === LAST_PAGE && pages > page && '. For the rest, search, filter or reverse the order.'),
    pages > 1 && h('div.tools',
      turn('Previous', page - 1, page > 1), turn('Next', page + 1, page < Math.min(pages, LAST_PAGE))));
}

/**
 * @param {Object<string, string>} given
 * @param {number} total
 * @returns {Shape}
 */
function nothing(given, total) {
  if (total) return empty('The list is not that long.', h('a', { href: changed({ page: null }) }, 'Go to its start'));
  if (given.search || given.state || chips(given).length) {
    return empty('No job matches.',
      h('a', { href: `/jobs${given.user ? '?user=*' : ''}` }, 'Remove the filters'));
  }
  return given.user ? empty('No job runs or waits.', h('a', { href: changed({ state: 'ended' }) }, 'Show ended jobs'))
    : noJobsYet();
}

/**
 * @returns {{title: string, content: Content}}
 */
export function jobsView() {
  const given = parameters();
  const { user = '', sort = '-job', project, queue, host } = given;
  const usualState = user === EVERYBODY ? 'active' : 'all';
  const state = given.state || usualState;
  const page = Math.min(LAST_PAGE, Math.max(1, parseInt(given.page, 10) || 1));
  const entry = need(`jobs${query({
    user: user !== EVERYBODY && (user || '$user'), mine_first: user === EVERYBODY && !given.sort, state, sort, project,
    queue, host, search: (given.search || '').trim(), fold: true, limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE,
  })}`);
  const isAwaited = !entry.data && !entry.error && !connection.outage && Boolean(document.querySelector('.listing'));
  if (!isAwaited) {
    shown = loaded(entry, list => list.jobs.length
      ? [jobTable(list.jobs, { hasOwners: Boolean(user), sort }), pager(page, list.total)]
      : nothing(given, list.total));
  }
  return {
    title: user ? 'Jobs' : 'Your jobs',
    content: [
      heading('Jobs'),
      h('div.filters',
        choices('Whose', user, [['', 'Mine'], [EVERYBODY, 'Everybody’s']], value => ({ user: value, page: null })),
        select({ 'aria-label': 'State', value: state, onchange: ({ target }) =>
          go(changed({ state: target.value !== usualState && target.value, page: null })) }, STATES),
        searchBox('search', 'Search name, owner or number'), chips(given)),
      h('section.panel.listing', { 'aria-label': 'Jobs', 'aria-busy': isAwaited && 'true' }, shown),
    ],
  };
}
