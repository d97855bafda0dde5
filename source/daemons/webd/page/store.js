// The data of the views. A view says what it needs while it is drawn; only that is polled, and not in a hidden tab.
// One failed request does not mean that the cluster is lost: `session` is asked, and is all that is polled meanwhile.

import { ApiError, pollPause, request } from './api.js';

/** For `every`: too costly to poll. It is fetched when a view comes to need it. */
export const ONCE = Infinity;

const SESSION_SECONDS = 30;
const PATIENCE_SECONDS = 15;
const PATIENCE_SECONDS_ONCE = 125;
const KEPT_FOR_BACK = 20;

/** @typedef {{path: string, data: ?Object, error: ?ApiError, time: number}} Entry */

/** @type {Map<string, Entry>} the least recently needed first */
const entries = new Map();
let needed = new Set();
let neededBefore = new Set();
let timer = 0;
let clockAhead = 0;
let announce = null;

/** `outage` is why the cluster is lost, if it is. */
export const connection = { outage: null, isSignedOut: false };

/**
 * @param {string} path
 * @param {{every: ?number, version: *}} [options] the least seconds between polls; and what makes a reply obsolete
 * @returns {Entry} with what is known so far
 */
export function need(path, { every = 0, version } = {}) {
  const entry = entries.get(path) || { path, data: null, error: null, time: 0, tried: -Infinity, version };
  const isBack = !neededBefore.has(entry) && performance.now() - entry.tried > pollPause();
  if (isBack || entry.version !== version) expire(entry);
  entries.delete(path);
  entries.set(path, Object.assign(entry, { every, version }));
  needed.add(entry);
  return entry;
}

/**
 * @returns {?Object} who is signed in, and where
 */
export function session() {
  return need('session', { every: SESSION_SECONDS }).data;
}

/**
 * @returns {number} seconds since 1970 by the cluster's clock
 */
export function now() {
  return Date.now() / 1000 + clockAhead;
}

/**
 * @returns {number} when the view's live data were fetched, or 0 if it has none
 */
export function shownSince() {
  const times = [...needed].filter(entry => entry.data && entry.every === 0).map(entry => entry.time);
  return times.length ? Math.min(...times) : 0;
}

/**
 * @param {Entry} entry
 */
function cancel(entry) {
  if (entry.fetching) entry.fetching.abort();
  entry.fetching = null;
}

/**
 * @param {Entry} entry
 */
function expire(entry) {
  cancel(entry);
  entry.tried = -Infinity;
}

/**
 * Fetches at once, as after a change.
 * @param {Entry} [only] by default, all that is polled
 */
export function refresh(only) {
  if (only) only.error = null;
  (only ? [only] : [...entries.values()].filter(entry => entry.every !== ONCE)).forEach(expire);
  announce();
}

/**
 * Drops all data, when the user has changed.
 * @param {boolean} isSignedOut
 */
export function forget(isSignedOut) {
  entries.forEach(cancel);
  entries.clear();
  Object.assign(connection, { outage: null, isSignedOut });
  announce();
}

/**
 * @param {Entry} entry that of `session`, which has just been tried
 */
function judgeConnection(entry) {
  if (!entry.error) clockAhead = entry.data.time - Date.now() / 1000;
  if (connection.outage && !entry.error) {
    for (const other of entries.values()) {
      if (other.error && other.error.isOutage) Object.assign(other, { error: null, tried: -Infinity });
    }
  }
  connection.outage = entry.error;
}

/**
 * @param {Entry} entry
 */
async function load(entry) {
  const fetching = entry.fetching = new AbortController();
  const deadline = setTimeout(() => fetching.abort(),
    1000 * (entry.every === ONCE ? PATIENCE_SECONDS_ONCE : PATIENCE_SECONDS));
  const result = await request(entry.path, { signal: fetching.signal }).then(
    data => ({ data, error: null, time: now() }),
    error => ({ error: fetching.signal.aborted ? new ApiError('timeout', 'No answer came in time.') : error }));
  clearTimeout(deadline);
  const { error } = result;
  const probe = entries.get('session');
  if (entry.fetching === fetching && error && error.isOutage && entry !== probe) {
    if (error.code === 'no_master') connection.outage = error;
    announce();
    await (probe.loading || start(probe));
  }
  if (entry.fetching !== fetching) return;
  Object.assign(entry, result, { fetching: null, tried: performance.now() });
  if (error && error.code === 'not_found') entry.data = null;
  if (entry === probe) judgeConnection(entry);
  if (error && error.code === 'unauthorized') forget(true);
  else announce();
}

/**
 * @param {Entry} entry
 * @returns {Promise<void>}
 */
function start(entry) {
  const loading = entry.loading = load(entry).finally(() => {
    if (entry.loading === loading) entry.loading = null;
  });
  return loading;
}

/**
 * @param {Entry} entry
 * @returns {number} milliseconds until it is to be fetched
 */
function timeLeft(entry) {
  if (entry.fetching || (connection.outage && entry.path !== 'session')) return Infinity;
  if (entry.tried === -Infinity) return 0;
  return entry.tried + Math.max(pollPause(), connection.outage ? 0 : entry.every * 1000) - performance.now();
}

/** Starts what is due, and sets the timer for the rest. */
function poll() {
  clearTimeout(timer);
  if (document.hidden) return;
  [...needed].filter(entry => timeLeft(entry) <= 0).forEach(start);
  const pause = Math.min(...[...needed].map(timeLeft));
  if (pause < Infinity) timer = setTimeout(poll, pause);
}

/**
 * @param {function(): void} draw calls need() for all that it shows
 * @returns {function(): void} draws, and then fetches; the store itself calls it whenever it has news
 */
export function drive(draw) {
  announce = () => {
    neededBefore = needed;
    needed = new Set();
    draw();
    const unneeded = [...entries.values()].filter(entry => !needed.has(entry));
    unneeded.forEach(cancel);
    unneeded.slice(0, -KEPT_FOR_BACK).forEach(entry => entries.delete(entry.path));
    poll();
  };
  document.addEventListener('visibilitychange', () => connection.isSignedOut ? forget(false) : poll());
  return announce;
}
