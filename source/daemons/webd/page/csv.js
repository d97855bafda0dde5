// A table that the page has, as a file for a spreadsheet.

import { h } from './dom.js';

const FILE_LIFETIME_MS = 60000;

/**
 * @param {string|number|string[]|null} value
 * @returns {string} as qacct writes it: a text is quoted, and cannot start a formula
 */
function field(value) {
  if (value === null) return '';
  if (typeof value === 'number') return String(value);
  return `"${[value].flat().join(' ').replace(/^[=+\-@\t\r]/, '\'$&').replace(/"/g, '""')}"`;
}

/**
 * @param {string} name the file's
 * @param {Object[]} rows with the same members
 * @returns {Shape}
 */
export function csvButton(name, rows) {
  const onclick = () => {
    const keys = Object.keys(rows[0]);
    const lines = [keys, ...rows.map(row => keys.map(key => row[key]))]
      .map(values => `${values.map(field).join()}\r\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: 'text/csv' }));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(URL.revokeObjectURL, FILE_LIFETIME_MS, href);
  };
  return h('button', { onclick }, 'Download CSV');
}
