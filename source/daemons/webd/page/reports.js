// The view of usage reports, which qacct makes.

import { changed, go, parameters } from './address.js';
import { API, query } from './api.js';
import { h } from './dom.js';
import { UNKNOWN, duration, number } from './format.js';
import { bar, empty, heading, loaded, select, table } from './parts.js';
import { ONCE, need, refresh } from './store.js';

const ROWS_SHOWN = 500;
const USUAL_DAYS = '30';
const KEYS = 'owner project group department account queue host pe slots name day month'.split(' ');
const PERIODS = [['1', 'Last 24 hours'], ['7', 'Last 7 days'], ['30', 'Last 30 days'], ['365', 'Last 365 days'],
  ['dates', 'Between dates']];
const COLUMN_SETS = [['', 'Usual'], ['jobs,outcomes', 'Outcomes'],
  ['slot_hours,cpu_eff,wasted_hours,mem_eff,time_eff', 'Efficiency'], ['all', 'All']];
const TITLES = {
  pe: 'Parallel environment', slot_hours: 'Slot-hours', gpu_hours: 'GPU-hours', cpu_hours: 'CPU-hours',
  cpu_eff: 'CPU efficiency', mem_eff: 'Memory efficiency', time_eff: 'Time efficiency', wait_p50: 'Median wait',
  wait_p90: '90% wait', wait_p99: '99% wait', wait_max: 'Longest wait',
};
const FORMATS = [
  [/wait_/, duration],
  [/(_eff|utilisation)$/, value => value === null ? UNKNOWN : `${number(value)}%`],
  [/(_hours|^cost)$/, value => number(value, 2)],
  [/./, number],
];

/**
 * @param {string} name a key or a column
 * @returns {string}
 */
function titleOf(name) {
  return TITLES[name] || name.replace(/_/g, ' ').replace(/^./, letter => letter.toUpperCase());
}

/**
 * @param {Object<string, string>} asked the report's parameters
 * @param {Entry} entry
 * @returns {Shape}
 */
function form(asked, entry) {
  const [first, ...rest] = asked.by.split(',');
  const keys = KEYS.map(key => [key, titleOf(key)]);
  const field = (label, control) => h('label.field', { key: label }, label, control);
  const input = (name, props) => h('input', { name, value: asked[name] || '', autocapitalize: 'off', ...props });
  const onsubmit = event => {
    event.preventDefault();
    const { by, then, days, from, to, user, project, columns } = Object.fromEntries(new FormData(event.target));
    const before = changed({});
    go(changed({ by: [...new Set([by, then])].filter(Boolean).join(), days: days !== USUAL_DAYS && days,
      from: days === 'dates' && from, to: days === 'dates' && to, user: user.trim(), project: project.trim(),
      columns }));
    if (changed({}) === before) refresh(entry);
  };
  const onchange = event => event.target.form.requestSubmit();
  return h('form.filters.report', { onsubmit },
    field('By', select({ name: 'by', value: first, onchange }, keys)),
    field('And by', select({ name: 'then', value: rest.join(), onchange }, [['', 'Nothing'], ...keys])),
    field('Period', select({ name: 'days', value: asked.days || 'dates', onchange }, PERIODS)),
    !asked.days && field('First day', input('from', { type: 'date' })),
    !asked.days && field('Last day', input('to', { type: 'date' })),
    field('Columns', select({ name: 'columns', value: asked.columns || '', onchange }, COLUMN_SETS)),
    field('Users', input('user', { placeholder: 'all' })),
    field('Projects', input('project', { placeholder: 'all' })),
    h('button.primary', 'Show'));
}

/**
 * @param {Object} data as `qacct -report` gives it
 * @returns {Content}
 */
function result({ report, total, title, notes }) {
  if (!report.length) return empty('No job ran in this period.', `The report covers: ${title}.`);
  const columns = Object.keys(total).sort((a, b) => (b === 'cost') - (a === 'cost')); // or it is out of sight
  const keys = Object.keys(report[0]).filter(name => !columns.includes(name));
  const measure = columns.includes('slot_hours') ? 'slot_hours' : columns[0];
  const isInTime = keys.some(key => key === 'day' || key === 'month');
  const asked = parameters().sort || '';
  const sort = [...keys, ...columns].includes(asked.replace(/^-/, '')) ? asked : isInTime ? keys[0] : `-${measure}`;
  const member = sort.replace(/^-/, '');
  const { compare } = keys.includes(member) ? new Intl.Collator('en', { numeric: true }) : { compare: (a, b) => a - b };
  const rows = [...report].sort((a, b) => (member === sort ? 1 : -1) * compare(a[member], b[member]));
  const most = report.reduce((largest, row) => Math.max(largest, row[measure]), 0);
  const figure = name => {
    const [, format] = FORMATS.find(([names]) => names.test(name));
    return row => name === measure && row !== total
      ? h('div.progress', bar([[row[name] / most, 'blue']]), format(row[name])) : format(row[name]);
  };
  return [
    h('p.note', `Usage ${title}`),
    table([
      ...keys.map((key, index) => ({ title: titleOf(key), sort: key, style: 'name',
        cell: row => row === total ? !index && 'Total' : h('span', { title: row[key] }, row[key]) })),
      ...columns.map(name => ({ title: titleOf(name), sort: `-${name}`, style: 'number', cell: figure(name) })),
    ], rows.slice(0, ROWS_SHOWN), { key: row => keys.map(key => row[key]).join('\n'), sort, total }),
    rows.length > ROWS_SHOWN &&
      h('p.note', `These are ${ROWS_SHOWN} of ${number(rows.length)} rows. The total and the CSV file have all.`),
    notes.map(note => h('p.note', note)),
  ];
}

/**
 * @returns {{title: string, content: Content}}
 */
export function reportsView() {
  const { by, days, from, to, user, project, columns } = parameters();
  const hasDates = from || to || days === 'dates';
  const asked = { by: by || 'owner', days: !hasDates && (days || USUAL_DAYS), from, to, user, project, columns };
  const entry = need(`reports${query(asked)}`, { every: ONCE });
  return {
    title: 'Reports',
    content: [
      heading('Reports', entry.data && entry.data.report.length > 0 &&
        h('a.button', { href: `${API}reports${query({ ...asked, format: 'csv' })}`, download: true }, 'Download CSV')),
      form(asked, entry),
      h('section.panel.figures', { 'aria-label': 'Report' }, loaded(entry, result)),
    ],
  };
}
