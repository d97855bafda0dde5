// Thousands of links as one stop of the Tab key. The arrow keys, Home and End move among them.

import { h } from './dom.js';
import { hideTip, showTip } from './tip.js';

/** @typedef {{href: string, class: string, content: Content, tip: ?string}} Cell */

/** The address of the cell that had the focus last. */
let current = '';

/**
 * @param {Element[]} cells
 * @param {number} index
 * @param {number} direction 1 for down, -1 for up
 * @returns {?Element} the nearest cell of the next row
 */
function inNextRow(cells, index, direction) {
  const { offsetTop: top, offsetLeft: left } = cells[index];
  const onward = direction > 0 ? cells.slice(index) : cells.slice(0, index).reverse();
  const first = onward.find(cell => cell.offsetTop !== top);
  return first && onward.filter(cell => cell.offsetTop === first.offsetTop)
    .reduce((best, cell) => Math.abs(cell.offsetLeft - left) < Math.abs(best.offsetLeft - left) ? cell : best);
}

const MOVES = {
  ArrowLeft: (cells, index) => cells[index - 1],
  ArrowRight: (cells, index) => cells[index + 1],
  ArrowUp: (cells, index) => inNextRow(cells, index, -1),
  ArrowDown: (cells, index) => inNextRow(cells, index, 1),
  Home: cells => cells[0],
  End: cells => cells[cells.length - 1],
};

/**
 * @param {KeyboardEvent} event
 */
function onkeydown(event) {
  if (!MOVES[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const cells = [...event.currentTarget.querySelectorAll('a')];
  const next = MOVES[event.key](cells, cells.indexOf(event.target));
  if (next) next.focus();
}

/**
 * @param {Event} event
 */
function explain({ target }) {
  const box = target.getBoundingClientRect();
  if (target.matches('a[aria-label]')) showTip(target.getAttribute('aria-label'), box.left + box.width / 2, box.top);
  else hideTip();
}

/**
 * @param {Element} element a grid, whose one stop is to be the current cell, or else the first
 */
function moveStop(element) {
  element.querySelectorAll('[tabindex="0"]').forEach(cell => cell.setAttribute('tabindex', -1));
  (element.querySelector(`[href="${CSS.escape(current)}"]`) || element.querySelector('a')).setAttribute('tabindex', 0);
}

/**
 * @param {FocusEvent} event
 */
function onfocusin(event) {
  current = event.target.getAttribute('href');
  moveStop(event.currentTarget);
  explain(event);
}

/**
 * @param {string} label
 * @param {Array<{title: Content, cells: Cell[]}>} groups
 * @param {string} layout the class of each group
 * @returns {Shape}
 */
export function grid(label, groups, layout) {
  queueMicrotask(() => document.querySelectorAll('.grid').forEach(moveStop)); // once it is drawn
  return h('div.grid', {
    role: 'group', 'aria-label': `${label}; the arrow keys move among them`,
    onkeydown, onfocusin, onfocusout: hideTip, onpointerover: explain, onpointerleave: hideTip,
  }, groups.map(({ title, cells }) => [title && h('h2', title), h('div', { class: layout }, cells.map(cell => h('a', {
    key: cell.href, href: cell.href, class: cell.class, 'aria-label': cell.tip, tabindex: -1,
  }, cell.content)))]));
}
