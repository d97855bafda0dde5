// Changes to the cluster: the question before one, and the notice after it.

import { request } from './api.js';
import { h, patch } from './dom.js';
import { sentence } from './format.js';
import { refresh } from './store.js';

const NOTICE_MS = 8000;
const NOTICE_LINES = 3;

/**
 * @typedef {Object} Action
 * @property {string} path
 * @property {string} [method] POST by default
 * @property {function(Object): void} [done] gets the reply
 */

let noticeTimer = 0;

/**
 * @param {string[]} lines
 * @param {boolean} [isProblem] such a notice stays until it is dismissed
 */
export function notify(lines, isProblem) {
  clearTimeout(noticeTimer);
  patch(document.getElementById('notice'), lines.length > 0 && h('div', { class: isProblem ? 'red' : 'green' },
    h('div', lines.slice(0, NOTICE_LINES).map(line => h('p', line)),
      lines.length > NOTICE_LINES && h('p', `and ${lines.length - NOTICE_LINES} more`)),
    h('button', { onclick: () => notify([]) }, 'Dismiss')));
  if (lines.length && !isProblem) noticeTimer = setTimeout(notify, NOTICE_MS, []);
}

/**
 * @param {ApiError} error
 * @returns {string}
 */
function explain(error) {
  return sentence(error.message) + (error.isOutage ? ' Check whether it was done before you try again.' : '');
}

/**
 * @param {Action} action
 * @param {Object} [body]
 * @returns {Promise<void>}
 */
async function perform({ path, method = 'POST', done }, body) {
  try {
    const reply = await request(path, { method, body });
    notify(reply.messages);
    if (done) done(reply);
  } finally {
    refresh();
  }
}

/**
 * Does what is easily undone.
 * @param {Action} action
 */
export function act(action) {
  perform(action).catch(error => notify([explain(error)], true));
}

/**
 * Asks first. After a refusal the dialog stays, with what was typed.
 * @param {{title: string, text: Content, verb: string, isDestructive: ?boolean, reason: ?string}} question with a
 *   `reason`, which is its first value, the dialog has a field for one
 * @param {Action} action
 */
export function ask({ title, text, verb, isDestructive, reason }, action) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const hasReason = reason !== undefined;
  const draw = (isBusy, problem) => {
    const onsubmit = event => {
      event.preventDefault();
      if (isBusy) return;
      draw(true);
      perform(action, hasReason ? { reason: event.target.elements.reason.value.trim() } : undefined).then(
        () => dialog.close(),
        error => dialog.open ? draw(false, explain(error)) : notify([explain(error)], true));
    };
    patch(dialog, h('form', { onsubmit }, h('h2', { id: 'question' }, title), h('p', [text]),
      hasReason && h('label.field', 'Reason, which everybody can read', h('input', {
        name: 'reason', value: reason, required: true, pattern: '.*\\S.*', autocomplete: 'off', autofocus: true })),
      problem && h('p.problem', { role: 'alert' }, problem),
      h('div.tools', h('button', { type: 'button', autofocus: !hasReason, onclick: () => dialog.close() }, 'Cancel'),
        h('button', { class: isDestructive ? 'danger' : 'primary', 'aria-disabled': isBusy && 'true' }, verb))));
  };
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.addEventListener('close', () => dialog.remove());
  draw(false);
  dialog.showModal();
}

// A question is about the view that it was asked in.
addEventListener('popstate', () => document.querySelectorAll('dialog').forEach(dialog => dialog.close()));
