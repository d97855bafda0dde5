// Files that the page saves: a table for a spreadsheet, and a job's output.

import { notify } from './actions.js';
import { open } from './api.js';
import { h } from './dom.js';
import { sentence, size } from './format.js';

const FILE_LIFETIME_MS = 60000;
const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

/**
 * @param {string} name
 * @param {Blob} content
 */
function save(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, FILE_LIFETIME_MS, href);
}

/**
 * A link would not carry the proof, so the file passes through the page, and its size is bounded.
 * @param {string} source the path of the output, with its stream
 * @param {string} name the file's
 * @param {string} command what prints it in a terminal
 * @returns {Shape}
 */
export function outputButton(source, name, command) {
  const fetchAll = async () => {
    const length = Number((await open(`${source}&tail=1`)).headers.get('X-Offset')) + 1;
    if (length > MOST_OUTPUT_BYTES) {
      throw new Error(`It has ${size(length)}, and the page saves up to ${size(MOST_OUTPUT_BYTES)}. Use ${command}`);
    }
    notify([`Fetching ${name}…`]);
    save(name, await (await open(source)).blob());
    notify([]);
  };
  const onclick = () => fetchAll().catch(error => notify([`${name} was not saved.`, sentence(error.message)], true));
  return h('button', { onclick }, 'Download');
}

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
    save(name, new Blob(lines, { type: 'text/csv' }));
  };
  return h('button', { onclick }, 'Download CSV');
}
