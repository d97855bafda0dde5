// What a job uses, against what it asked for.

import { h } from './dom.js';
import { counted, duration, number, size } from './format.js';
import { hasEnded, isArray } from './job-table.js';
import { loaded, meter, panel } from './parts.js';
import { ONCE, need } from './store.js';

/**
 * @param {{time: Array<?number>, memory: Array<?number>, cores: Array<?number>}} amounts the used and the requested,
 *   which is null for none and undefined while it is not known
 * @returns {Shape}
 */
function meters({ time, memory, cores }) {
  return h('div.meters', meter('Run time', ...time, duration, 'no limit'),
    meter('Peak memory', ...memory, size, memory[1] === null && 'none requested'),
    meter('Busy cores', ...cores, value => number(value, Number.isInteger(value) ? 0 : 2)));
}

/**
 * @param {Object} job
 * @param {Object} row that of a task that runs
 * @param {?Object} efficiency only accounting knows whether the memory request counts for each slot
 * @returns {Shape}
 */
function live(job, row, efficiency) {
  const { usage } = job.running.find(run => !isArray(job) || run.task === Number(row.tasks)) || {};
  const isMeasured = Boolean(usage) && usage.maxrss > 0;
  const memory = [isMeasured ? usage.maxrss : null, efficiency ? efficiency.memory.requested : undefined];
  return [
    meters({ time: [row.elapsed, row.limit], memory,
      cores: [isMeasured && row.elapsed ? usage.cpu / row.elapsed : null, row.slots] }),
    h('p.note', isArray(job) && `Task ${row.tasks}. `,
      isMeasured ? 'Memory and cores are as its host last reported.' : 'Its host has not yet reported what it uses.'),
  ];
}

/**
 * @param {Object} efficiency as `qacct -eff` gives it
 * @returns {Content}
 */
function accounted({ runs, time, memory, cores, suggested, suggested_with_fewer_slots: fewer, notes }) {
  const count = Object.values(runs).reduce((sum, some) => sum + some, 0) - runs.waiting;
  const amounts = ({ most, requested }) => [most, requested];
  return [
    meters({ time: amounts(time), memory: amounts(memory), cores: amounts(cores) }),
    count > 1 && h('p.note', `The most of any of its ${counted(count, 'run')}. The medians are ` +
      `${duration(time.median)}, ${size(memory.median)} and ${number(cores.median, 2)} cores.`),
    suggested && h('p.forecast', 'Next time, ask for ', h('code', suggested), fewer && [', or ', h('code', fewer)]),
    notes.map(note => h('p.note', note)),
  ];
}

/**
 * @param {Object} job
 * @param {number} task the chosen one of an array
 * @returns {Content}
 */
export function usagePanel(job, task) {
  const running = job.rows.filter(row => row.start_time);
  if (!running.length && !job.ends.some(row => row.started)) return null;
  const row = running.find(({ tasks }) => Number(tasks) === task) || running[0];
  const stage = [hasEnded(job), Boolean(row), running.some(({ state }) => !state.includes('t'))].join();
  const entry = need(`jobs/${job.job}/efficiency`, { every: ONCE, version: stage });
  if (!row && entry.error && entry.error.code === 'not_found') return null;
  return panel('Usage against request', null,
    row ? live(job, row, entry.data && entry.data.jobs[0]) : loaded(entry, ({ jobs }) => accounted(jobs[0])));
}
