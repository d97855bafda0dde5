// What the views are made of.

import { changed, go, parameters } from './address.js';
import { h } from './dom.js';
import { UNKNOWN, percent, sentence } from './format.js';
import { connection, refresh } from './store.js';

const TYPING_PAUSE_MS = 250;

/**
 * @typedef {Object} Column
 * @property {string} title
 * @property {function(Object): Content} cell
 * @property {string} [style] classes: `number` aligns right, `text` may wrap anywhere, `wide` is hidden on a phone
 * @property {string} [sort] the value of the parameter `sort` that a first click on the title sets
 */

/**
 * @param {Content} title
 * @param {...Content} tools
 * @returns {Shape}
 */
export function heading(title, ...tools) {
  return h('div.heading', h('h1', { tabindex: -1 }, title), h('div.tools', tools));
}

/**
 * @param {string} title
 * @param {Content} tools
 * @param {...Content} content
 * @returns {Shape}
 */
export function panel(title, tools, ...content) {
  return h('section.panel', { key: title, 'aria-label': title },
    h('header', h('h2', title), h('div.tools', tools)), content);
}

/**
 * @param {string} title
 * @param {Content} [advice]
 * @param {string} [command] what to type
 * @returns {Shape}
 */
export function empty(title, advice, command) {
  return h('div.empty', h('p.lead', title), advice && h('p', advice), command && h('pre.command', command));
}

/**
 * @param {Entry} entry
 * @param {function(Object): Content} draw
 * @returns {Content} its data, and why they are missing or old
 */
export function loaded(entry, draw) {
  const problem = entry.error && !connection.outage && h('p.problem', { role: 'alert' },
    h('span', entry.data && 'This could not be refreshed: ', sentence(entry.error.message)),
    h('button', { onclick: () => refresh(entry) }, 'Try again'));
  if (entry.data) return [problem, draw(entry.data)];
  return problem || h('p.loading', connection.outage ? 'This appears when the cluster answers again.' : 'Loading…');
}

/**
 * @param {Column} column
 * @param {?string} sort the present order
 * @returns {Shape}
 */
function columnHead(column, sort) {
  const props = { key: column.title, scope: 'col', class: column.style };
  if (!sort || !column.sort) return h('th', props, column.title);
  const isSorted = sort.replace(/^-/, '') === column.sort.replace(/^-/, '');
  const isDescending = sort.startsWith('-');
  const reversed = isDescending ? sort.slice(1) : `-${sort}`;
  return h('th', { ...props, 'aria-sort': isSorted && (isDescending ? 'descending' : 'ascending') },
    h('a', { href: changed({ sort: isSorted ? reversed : column.sort, page: null }) }, column.title));
}

/**
 * @param {Array<?Column>} columns
 * @param {Object[]} rows
 * @param {{key: function(Object): *, sort: ?string, mark: ?function(Object): boolean, total: ?Object}} options
 * @returns {Shape}
 */
export function table(columns, rows, { key, sort, mark, total }) {
  const shown = columns.filter(Boolean);
  const cells = row => shown.map(column => h('td', { key: column.title, class: column.style }, [column.cell(row)]));
  return h('div.scrolls', h('table',
    h('thead', h('tr', shown.map(column => columnHead(column, sort)))),
    h('tbody', rows.map(row => h('tr', { key: key(row), class: mark && mark(row) && 'marked' }, cells(row)))),
    total && h('tfoot', h('tr', cells(total)))));
}

/**
 * @param {Array<Array<Content>>} pairs names and values; one without a value is left out
 * @returns {Shape}
 */
export function facts(pairs) {
  return h('dl.facts', pairs.filter(([, value]) => value && value !== UNKNOWN)
    .map(([name, value]) => h('div', { key: name }, h('dt', name), h('dd', [value]))));
}

/**
 * @param {number} fraction
 * @returns {string} a CSS length
 */
export function portion(fraction) {
  return `${(100 * Math.max(0, Math.min(1, fraction || 0))).toFixed(2)}%`;
}

/**
 * @param {Array<Array<number|string>>} segments the fraction and the tone of each
 * @param {?string} [label] without it the bar only repeats the text beside it
 * @returns {Shape}
 */
export function bar(segments, label) {
  return h('span.bar', label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': 'true' },
    segments.filter(([fraction]) => fraction > 0)
      .map(([fraction, tone]) => h('span', { key: tone, class: tone, style: { width: portion(fraction) } })));
}

/**
 * @param {string} name
 * @param {?number} used
 * @param {?number} whole
 * @param {function(?number): string} format
 * @param {string} [without] what to say if there is no whole
 * @returns {Shape}
 */
export function meter(name, used, whole, format, without) {
  const fraction = whole && Number.isFinite(used) ? used / whole : null;
  return h('div.meter', { key: name }, h('span.name', name),
    h('span.value', h('b', format(used)), whole ? ` of ${format(whole)}` : without && `, ${without}`,
      fraction !== null && ` (${percent(fraction)})`),
    whole ? bar([[fraction, 'blue']]) : h('hr', { 'aria-hidden': 'true' }));
}

/**
 * @param {string} text
 * @param {string} tone
 * @returns {Shape}
 */
export function badge(text, tone) {
  return h('span.badge', { class: tone }, text);
}

/**
 * @param {string} label
 * @param {string} present the value that holds
 * @param {Array<string[]>} options the value and the text of each
 * @param {function(string): Object} changes the parameters that choose a value
 * @returns {Shape} links, of which one is current
 */
export function choices(label, present, options, changes) {
  return h('div.choices', { key: label, role: 'group', 'aria-label': label }, options.map(([value, text]) =>
    h('a', { key: value, href: changed(changes(value)), 'aria-current': value === present && 'true' }, text)));
}

/**
 * @param {Object} props with the present `value`, which is offered even if it is none of the options
 * @param {Array<string[]>} options the value and the text of each
 * @returns {Shape}
 */
export function select(props, options) {
  const all = options.some(([value]) => value === props.value) ? options : [...options, [props.value, props.value]];
  return h('select', props, all.map(([value, text]) => h('option', { key: value, value }, text)));
}

/**
 * @param {string} name the parameter that it sets while one types
 * @param {string} label
 * @returns {Shape}
 */
export function searchBox(name, label) {
  const apply = input => {
    if (!input.isConnected) return;
    go(changed({ [name]: input.value, page: null }), Boolean(input.value && parameters()[name]));
  };
  return h('input', {
    key: name, type: 'search', name, value: parameters()[name] || '', placeholder: label, 'aria-label': label,
    autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', maxlength: 200,
    oninput: ({ target }) => {
      clearTimeout(target.pause);
      target.pause = setTimeout(apply, TYPING_PAUSE_MS, target);
    },
  });
}

/**
 * @param {number} job
 * @param {Content} [text]
 * @returns {Shape}
 */
export function jobLink(job, text) {
  return h('a', { href: `/jobs/${job}` }, text || job);
}

/**
 * @param {string} name
 * @returns {Shape}
 */
export function hostLink(name) {
  return h('a', { href: `/hosts/${encodeURIComponent(name)}` }, name);
}
