// Jobs as a table, one row for each.

import { h } from './dom.js';
import { UNKNOWN, duration, moment, number } from './format.js';
import { empty, hostLink, jobLink, table } from './parts.js';
import { jobBadge, progressBar, taskCount } from './states.js';
import { now, session } from './store.js';

/**
 * @param {Object} row a job row
 * @returns {Content} the host where it runs or ran, and how many more it has
 */
export function placeOf(row) {
  const hosts = [...new Set(row.host ? [row.host] : row.grants.map(grant => grant.host))];
  return hosts.length > 0 && [hostLink(hosts[0]), hosts.length > 1 && ` and ${hosts.length - 1} more`];
}

/**
 * @param {Object} row a job row
 * @returns {?number} the seconds that it has run
 */
export function runTime(row) {
  if (Number.isFinite(row.elapsed)) return row.elapsed;
  return row.start_time ? now() - row.start_time : null;
}

/**
 * @param {Object} job a folded row
 * @returns {boolean}
 */
export function isArray(job) {
  return Boolean(job.tasks) || taskCount(job.progress) > 1;
}

/**
 * @param {Object} job a folded row
 * @returns {boolean}
 */
export function hasEnded(job) {
  return job.phase === 'completed' || job.phase === 'failed';
}

/**
 * @param {Object} job a folded row
 * @returns {Content}
 */
function progressOf(job) {
  const { completed, failed } = job.progress;
  if (isArray(job)) {
    return h('div.progress', progressBar(job.progress), h('span.quiet',
      `${number(completed + failed)} of ${number(taskCount(job.progress))} ended`,
      failed > 0 && h('span.bad', `, ${number(failed)} failed`)));
  }
  const place = placeOf(job);
  return place && h('span.quiet', `${duration(runTime(job))} on `, place, job.exit > 0 && `, exit status ${job.exit}`);
}

/**
 * @param {Object[]} jobs folded rows
 * @param {{hasOwners: ?boolean, sort: ?string}} options with `sort`, the present order, the titles change it
 * @returns {Shape}
 */
export function jobTable(jobs, { hasOwners, sort }) {
  const { user } = session() || {};
  return h('div.jobs', table([
    { title: 'Job', sort: '-job', style: 'id', cell: job => job.job },
    { title: 'Name', sort: 'name', style: 'name', cell: job => jobLink(job.job, job.name) },
    hasOwners && { title: 'Owner', sort: 'owner', style: 'owner', cell: job => job.owner },
    { title: 'State', sort: 'state', style: 'state', cell: jobBadge },
    { title: 'Progress', style: 'course', cell: progressOf },
    { title: 'Slots', style: 'number wide', cell: job => number(job.slots) },
    { title: 'Priority', sort: '-priority', style: 'number wide',
      cell: job => hasEnded(job) ? UNKNOWN : number(job.priority, 3) },
    { title: 'Submitted', style: 'number wide', cell: job => moment(job.submission_time) },
  ], jobs, { key: job => job.job, sort, mark: job => hasOwners && job.owner === user }));
}

/**
 * @returns {Shape}
 */
export function noJobsYet() {
  return empty('You have no jobs yet.', 'Submit one in a terminal. It appears here, and you can watch its output.',
    'echo \'for i in $(seq 60); do date; sleep 1; done\' | qsub -N hello');
}
