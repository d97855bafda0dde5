// The words, colours and signs for the states of jobs and hosts.

import { h } from './dom.js';
import { counted, moment, number } from './format.js';
import { badge, bar } from './parts.js';

/** In the order of a progress bar. */
export const PHASES = {
  completed: { text: 'completed', tone: 'green' },
  failed: { text: 'failed', tone: 'red' },
  running: { text: 'running', tone: 'blue' },
  suspended: { text: 'suspended', tone: 'violet' },
  error: { text: 'in error', tone: 'orange' },
  held: { text: 'held', tone: 'grey' },
  pending: { text: 'waiting', tone: 'amber' },
};

const OUTCOMES = {
  completed: PHASES.completed,
  failed: PHASES.failed,
  timeout: { text: 'out of time', tone: 'red' },
  memory: { text: 'out of memory', tone: 'red' },
  lost: { text: 'lost', tone: 'red' },
  preempted: { text: 'pre-empted', tone: 'violet' },
  deleted: { text: 'deleted', tone: 'grey' },
};

/** The first that matches qstat's letters counts. */
const LETTERS = [
  [/d/, { text: 'being deleted', tone: 'grey' }], [/E/, PHASES.error], [/[sSTPN]/, PHASES.suspended],
  [/[rt]/, PHASES.running], [/h/, PHASES.held], [/./, PHASES.pending],
];

export const HOST_STATES = {
  ok: { text: 'in service', tone: 'green', sign: '' },
  partly_closed: { text: 'partly closed', tone: 'amber', sign: '/' },
  closed: { text: 'closed', tone: 'amber', sign: '–' },
  rebooting: { text: 'rebooting', tone: 'violet', sign: 'R' },
  sick: { text: 'sick', tone: 'orange', sign: '+' },
  error: { text: 'in error', tone: 'orange', sign: 'E' },
  down: { text: 'down', tone: 'red', sign: '×' },
  failed: { text: 'failed to start', tone: 'red', sign: '!' },
  off: { text: 'switched off', tone: 'grey', sign: 'o' },
};

/**
 * @param {{state: string}} row a job row, whose state is qstat's letters or an outcome
 * @returns {Shape}
 */
export function jobBadge({ state }) {
  const { text, tone } = OUTCOMES[state] || LETTERS.find(([letters]) => letters.test(state))[1];
  return badge(text, tone);
}

/**
 * @param {{state: string}} host
 * @returns {Shape}
 */
export function hostBadge({ state }) {
  return badge(HOST_STATES[state].text, HOST_STATES[state].tone);
}

/**
 * @param {Object<string, number>} progress the tasks in each phase
 * @returns {number}
 */
export function taskCount(progress) {
  return Object.values(progress).reduce((sum, count) => sum + count, 0);
}

/**
 * @param {Object<string, number>} progress
 * @returns {Array<{count: number, text: string, tone: string}>} the phases that have tasks
 */
export function phasesOf(progress) {
  return Object.entries(PHASES).filter(([phase]) => progress[phase])
    .map(([phase, { text, tone }]) => ({ count: progress[phase], text: `${number(progress[phase])} ${text}`, tone }));
}

/**
 * @param {Object<string, number>} progress
 * @returns {Shape} in which what simply waits is left empty
 */
export function progressBar(progress) {
  const total = taskCount(progress);
  return bar(phasesOf({ ...progress, pending: 0 }).map(({ count, tone }) => [count / total, `${tone} tasks`]),
    `${counted(total, 'task')}: ${phasesOf(progress).map(({ text }) => text).join(', ')}`);
}

/**
 * @param {Object} closure one cause that a host is out of service
 * @returns {Shape}
 */
export function closureText({ state, reason, failure, author, since, until, queues }) {
  const circumstances = [queues && queues.join(', '), state === 'unknown' ? 'no answer' : state.replace('-', ' '),
    author && `by ${author}`, since && `since ${moment(since)}`, until && `until ${moment(until)}`];
  return h('div.closure', [reason, failure].filter(Boolean).map(text => h('div.text', text)),
    h('div.quiet', circumstances.filter(Boolean).join(' · ')));
}
