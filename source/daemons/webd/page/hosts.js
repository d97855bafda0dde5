// The view of all hosts: cards for a few, and small squares for many.

import { changed, parameters } from './address.js';
import { h } from './dom.js';
import { counted, number, percent, size } from './format.js';
import { grid } from './grid.js';
import { bar, choices, empty, heading, loaded, searchBox } from './parts.js';
import { HOST_STATES, hostBadge } from './states.js';
import { need } from './store.js';

const MOST_CARDS = 60;
const MOST_GROUPS = 24;
const LEVELS = ['none', 'under ⅓', 'under ⅔', 'more', 'all'];
const NATURAL = new Intl.Collator('en', { numeric: true });

/** What a host can be coloured by, as a fraction. */
const MEASURES = {
  use: { text: 'Slots', legend: 'Slots in use:', of: host => host.total ? host.used / host.total : 0 },
  load: { text: 'Load', legend: 'Processors busy:', of: host => host.load < 0.05 ? 0 : host.load },
  memory: { text: 'Memory', legend: 'Memory in use:', of: host => host.memory_used / host.memory_total || 0 },
};

/**
 * @param {Object} host
 * @returns {string}
 */
function describe(host) {
  return [`${host.name}: ${HOST_STATES[host.state].text}`,
    `${number(host.used)} of ${counted(host.total, 'slot')} in use`,
    host.load !== null && `load ${percent(host.load)} of its processors`,
    host.memory_total && `memory ${size(host.memory_used)} of ${size(host.memory_total)}`].filter(Boolean).join('\n');
}

/**
 * @param {string} state
 * @param {?number} fraction null to colour by state
 * @returns {string} the classes of a square. Its use also shows as a height, and its state as a sign.
 */
function look(state, fraction) {
  if (state !== 'ok') return `signed ${HOST_STATES[state].tone}`;
  if (fraction === null) return 'well';
  return `level${fraction > 0 ? Math.min(4, 1 + Math.floor(fraction * 3)) : 0}`;
}

/**
 * @param {Object} host
 * @param {?Object} measure
 * @returns {Object} a cell of the grid
 */
function square(host, measure) {
  return { class: `square ${look(host.state, measure ? measure.of(host) : null)}`, tip: describe(host),
    content: HOST_STATES[host.state].sign };
}

/**
 * @param {Object} host
 * @param {?Object} measure
 * @returns {Object} a cell of the grid
 */
function card(host, measure) {
  return { class: `card ${host.state === 'ok' && measure ? '' : `tinted ${HOST_STATES[host.state].tone}`}`, content: [
    h('span.title', h('b', host.name), (host.state !== 'ok' || !measure) && hostBadge(host)),
    bar([[(measure || MEASURES.use).of(host), 'blue']]),
    h('span.quiet', `${number(host.used)} of ${counted(host.total, 'slot')}`,
      measure === MEASURES.memory ? host.memory_total && ` · memory ${percent(measure.of(host))}`
        : host.load !== null && ` · load ${percent(host.load)}`),
  ] };
}

/**
 * @param {Object[]} hosts in order
 * @returns {Array<Object[]>} those whose names start alike, as sites name their kinds of hosts
 */
function families(hosts) {
  const groups = new Map();
  for (const host of hosts) {
    const stem = host.name.replace(/\d.*/, '');
    if (!groups.has(stem)) groups.set(stem, []);
    groups.get(stem).push(host);
  }
  return groups.size > MOST_GROUPS ? [hosts] : [...groups.values()];
}

/**
 * @param {Object[]} hosts those that the name filter leaves
 * @param {string[]} chosen the states to show
 * @param {boolean} hasMeasure whether hosts in service are coloured by something else
 * @returns {Shape} which is also the filter by state
 */
function stateLegend(hosts, chosen, hasMeasure) {
  const states = Object.entries(HOST_STATES);
  return h('div.legend', { role: 'group', 'aria-label': 'Show only' }, states.map(([state, { text, sign }]) => {
    const count = hosts.filter(host => host.state === state).length;
    const isChosen = chosen.includes(state);
    const toggled = isChosen ? chosen.filter(other => other !== state) : [...chosen, state];
    return (count > 0 || isChosen) && h('a.chip',
      { key: state, href: changed({ state: toggled.join() }), 'aria-current': isChosen && 'true' },
      (sign || !hasMeasure) && h('span.square', { class: look(state, null), 'aria-hidden': 'true' }, sign),
      `${number(count)} ${text}`);
  }));
}

/**
 * @param {Object[]} all
 * @param {?Object} measure
 * @returns {Content}
 */
function listing(all, measure) {
  if (!all.length) {
    return empty('The cluster has no execution hosts.', 'As root on each new host, run:', '$SGE_ROOT/install_execd');
  }
  const { name = '', state = '' } = parameters();
  const chosen = state.split(',').filter(word => Object.keys(HOST_STATES).includes(word));
  const named = all.filter(host => host.name.toLowerCase().includes(name.trim().toLowerCase()));
  const shown = named.filter(host => !chosen.length || chosen.includes(host.state))
    .sort((a, b) => NATURAL.compare(a.name, b.name));
  const isDense = shown.length > MOST_CARDS;
  const groups = (isDense ? families(shown) : [shown]).map(group => ({
    title: isDense && [h('b', group[0].name), group.length > 1 && [' to ', h('b', group[group.length - 1].name)],
      ` · ${counted(group.length, 'host')}`],
    cells: group.map(host =>
      ({ href: `/hosts/${encodeURIComponent(host.name)}`, ...(isDense ? square : card)(host, measure) })),
  }));
  return [
    h('div.legends', stateLegend(named, chosen, Boolean(measure)),
      isDense && measure && h('div.legend', measure.legend,
        LEVELS.map((text, level) => h('span.swatch', h('span.square', { class: `level${level}` }), text)))),
    shown.length ? grid('Hosts', groups, isDense ? 'squares' : 'cards')
      : empty('No host matches.', h('a', { href: changed({ name: null, state: null }) }, 'Remove the filters')),
  ];
}

/**
 * @returns {{title: string, content: Content}}
 */
export function hostsView() {
  const options = [...Object.entries(MEASURES).map(([value, { text }]) => [value, text]), ['state', 'State']];
  const [colour] = options.find(([value]) => value === parameters().colour) || options[0];
  return {
    title: 'Hosts',
    content: [
      heading('Hosts'),
      h('div.filters', choices('Colour by', colour, options, value => ({ colour: value !== 'use' && value })),
        searchBox('name', 'Filter by name')),
      h('section.panel', { 'aria-label': 'Hosts' },
        loaded(need('hosts?brief=true'), data => listing(data.hosts, MEASURES[colour]))),
    ],
  };
}
