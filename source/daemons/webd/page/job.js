// The view of one job.

import { act, ask } from './actions.js';
import { changed, go, parameters } from './address.js';
import { query } from './api.js';
import { h } from './dom.js';
import { outputButton } from './download.js';
import { UNKNOWN, counted, duration, moment, number, sentence, size } from './format.js';
import { hasEnded, isArray, placeOf, runTime } from './job-table.js';
import { requestPanel } from './job-request.js';
import { usagePanel } from './job-usage.js';
import './output.js';
import { choices, empty, heading, loaded, panel, table } from './parts.js';
import { jobBadge, phasesOf, progressBar } from './states.js';
import { need, now } from './store.js';

const ROWS_SHOWN = 20;
const ERRORS_SHOWN = 5;

/** The task that was shown first, so that the output does not jump to another when it ends. */
let usual = { job: 0, task: 0 };

/**
 * @param {Object} job
 * @returns {number} its tasks that have not started
 */
function unstarted({ progress }) {
  return progress.pending + progress.held + progress.error;
}

/**
 * @param {Object} job
 * @returns {number} the task whose output and usage are shown; 0 if it is no array, or none has started
 */
function chosenTask(job) {
  if (!isArray(job)) return 0;
  if (usual.job !== job.job || !usual.task) {
    const row = job.rows.find(({ start_time: start }) => start) || job.rows.find(mayHaveOutput) ||
      job.ends.find(({ started, state }) => started && state !== 'completed') ||
      job.ends.find(({ started }) => started);
    usual = { job: job.job, task: row ? parseInt(row.tasks, 10) : 0 };
  }
  return Math.max(0, parseInt(parameters().task, 10)) || usual.task;
}

/**
 * @param {Object} job
 * @returns {Content}
 */
function controls(job) {
  const path = `jobs/${job.job}`;
  const { running, suspended, failed, pending, held } = job.progress;
  const named = h('bdi', job.name);
  const button = (text, isPossible, onclick) =>
    h('button', { key: text, 'aria-disabled': !isPossible && 'true', onclick: isPossible ? onclick : null }, text);
  const lost = isArray(job)
    ? ` has ${counted(running + suspended, 'task')} running and ${number(unstarted(job))} waiting. They will all end`
    : ` ${running + suspended ? 'will be killed' : 'will not run'}`;
  return [
    failed > 0 && job.hard_resources && button('Rerun failed', true, () => ask({
      title: `Rerun what failed in job ${job.job}?`, verb: 'Rerun',
      text: ['This submits ', isArray(job) && `${counted(failed, 'task')} of `, named,
        ' as a new job, with the same script and requests.'],
    }, { path: `${path}/rerun`, done: reply => go(`/jobs/${reply.job}`) })),
    !hasEnded(job) && [
      button('Hold', pending > 0 || (held > 0 && job.predecessors.length > 0), () => act({ path: `${path}/hold` })),
      button('Release', job.rows.some(row => row.state.includes('h')), () => act({ path: `${path}/release` })),
      button('Delete', true, () => ask({
        title: `Delete job ${job.job}?`, verb: 'Delete', isDestructive: true,
        text: [named, !job.is_mine && ` of ${job.owner}`, lost, '. This cannot be undone.'],
      }, { path, method: 'DELETE' })),
    ],
  ];
}

/**
 * @param {Object} job
 * @returns {Content}
 */
function expectedStart(job) {
  const forecast = need(`jobs/${job.job}/start`, { every: 60, version: job.rows.some(row => row.state.includes('h')) });
  if (forecast.error && forecast.error.code === 'not_found') return null; // it has just left
  const minutes = time => Math.round((time - now()) / 60);
  const when = time => minutes(time) < 1 ? 'any moment now' : `${moment(time)}, in ${duration(60 * minutes(time))}`;
  return loaded(forecast, ({ jobs }) => {
    const row = jobs.find(({ expected_start: start }) => start) || jobs[0];
    return row && h('p.forecast', 'Expected start: ', row.expected_start ? [
      h('b', when(row.expected_start)),
      row.expected_last_start > row.expected_start && `; the last task ${when(row.expected_last_start)}`,
      h('span.quiet', '. This goes by the time limits of the jobs ahead, so it is often sooner.'),
    ] : [h('b', 'not known'), row.reason && h('span.quiet', ` (${row.reason})`)]);
  });
}

/**
 * @param {Object} job
 * @returns {Content}
 */
function whyPanel(job) {
  const errors = Object.entries(job.errors || {});
  const reasons = job.reasons || [];
  if (!unstarted(job) && !(job.progress.suspended && reasons.length)) return null;
  return panel(unstarted(job) ? 'Why it waits' : 'Why it is suspended', null,
    errors.slice(0, ERRORS_SHOWN).map(([task, text]) => h('p.problem', isArray(job) && `Task ${task}: `, text)),
    errors.length > ERRORS_SHOWN && h('p.note', `And ${number(errors.length - ERRORS_SHOWN)} more.`),
    h('ul.reasons', reasons.map(reason => h('li', reason))),
    unstarted(job) > 0 && expectedStart(job));
}

/**
 * @param {Object} job
 * @param {number} task
 * @returns {Shape}
 */
function taskChooser(job, task) {
  const onsubmit = event => {
    event.preventDefault();
    go(changed({ task: event.target.elements.task.value }));
  };
  const [, first = 1, last, step = 1] = /^(\d+)-(\d+)(?::(\d+))?$/.exec(job.tasks) || [];
  return h('form.tools', { onsubmit },
    h('label', 'Task ',
      h('input', { type: 'number', name: 'task', value: task, min: first, max: last, step, required: true })),
    h('button', 'Show'));
}

/**
 * @param {Object} row
 * @returns {boolean} also for a task that has run, and now is in error or waits again
 */
function mayHaveOutput(row) {
  return Boolean(row.start_time || row.started) || /[ER]/.test(row.state);
}

/**
 * @param {Object} job
 * @param {number} task
 * @returns {Shape}
 */
function outputPanel(job, task) {
  if (!job.is_mine) return panel('Output', null, h('p.note', `Only ${job.owner} can read this job’s output.`));
  const hasStarted = isArray(job) ? task > 0 : [...job.rows, ...job.ends].some(mayHaveOutput);
  if (!hasStarted) {
    return panel('Output', null, h('p.note', hasEnded(job) ? 'It never started.' : 'It appears when the job starts.'));
  }
  const stream = parameters().stream === 'stderr' ? 'stderr' : 'stdout';
  const id = task ? `${job.job}.${task}` : job.job;
  const source = `jobs/${id}/output${query({ stream })}`;
  const run = job.rows.find(row => row.start_time && (!task || Number(row.tasks) === task));
  return panel('Output', [
    task > 0 && taskChooser(job, task),
    choices('Stream', stream, [['stdout', 'stdout'], ['stderr', 'stderr']],
      value => ({ stream: value === 'stderr' && value })),
    outputButton(source, `${id}.${stream}.txt`, `qlog ${stream === 'stderr' ? '-e ' : ''}${id}`),
  ], h('job-output', { key: source, source, run: run && run.start_time }));
}

/**
 * @param {Object} job an array
 * @param {number} task
 * @returns {Shape}
 */
function tasksPanel(job, task) {
  const isCompleted = row => row.state === 'completed';
  const rows = [...job.ends.filter(row => !isCompleted(row)), ...job.rows.filter(row => !row.start_time),
    ...job.rows.filter(row => row.start_time), ...job.ends.filter(isCompleted)];
  const showsAll = Boolean(parameters().all);
  const peaks = new Map((job.running || []).map(run => [String(run.task), run.usage && run.usage.maxrss]));
  const unlisted = job.progress.running + job.progress.suspended - job.rows.filter(row => row.start_time).length;
  const tasks = row => (row.tasks || UNKNOWN).replace(/:1\b/g, '').replace(/,/g, ', ');
  const show = () => document.querySelector('job-output').scrollIntoView({ block: 'center' });
  return panel('Tasks',
    rows.length > ROWS_SHOWN &&
      h('a', { href: changed({ all: !showsAll && 1 }) }, showsAll ? 'Fewer rows' : `All ${number(rows.length)} rows`),
    table([
      { title: 'Tasks', style: 'name', cell: row => job.is_mine && row.tasks && mayHaveOutput(row)
        ? h('a', { href: changed({ task: parseInt(row.tasks, 10) }), title: tasks(row), onclick: show }, tasks(row))
        : h('span', { title: tasks(row) }, tasks(row)) },
      { title: 'State', cell: jobBadge },
      { title: 'Host', style: 'wide', cell: placeOf },
      { title: 'Time', style: 'number wide', cell: row => /[-,]/.test(row.tasks) ? '' : duration(runTime(row)) },
      { title: 'Peak memory', style: 'number wide', cell: row => size(row.peak || peaks.get(row.tasks) || null) },
      job.ends.length > 0 && { title: 'End', style: 'text', cell: endText },
    ], showsAll ? rows : rows.slice(0, ROWS_SHOWN),
    { key: row => parseInt(row.tasks, 10), mark: row => parseInt(row.tasks, 10) === task }),
    unlisted > 0 && h('p.note', `${number(unlisted)} more are running; qstat -j ${job.job} has them all.`));
}

/**
 * @param {Object} row
 * @returns {string} how it ended, if it has
 */
function endText(row) {
  return [row.reason, Number.isFinite(row.exit) && `exit status ${row.exit}`].filter(Boolean).join(', ');
}

/**
 * @param {Object} job
 * @returns {Content}
 */
function standing(job) {
  const [row] = isArray(job) ? [] : [...job.rows, ...job.ends];
  const place = row && placeOf(row);
  return [
    h('p.byline', jobBadge(job),
      h('span', 'Job ', job.job, ' of ', h('a', { href: `/jobs${query({ user: job.owner })}` }, job.owner)),
      h('span', `submitted ${moment(job.submission_time)}`),
      place && h('span', `started ${moment(row.start_time || row.started)} on `, place),
      row && row.ended && h('span', `ended ${moment(row.ended)}`, row.exit === 0 && ' with exit status 0')),
    row && job.phase === 'failed' && endText(row) && h('p.problem', `It ended: ${sentence(endText(row))}`),
    isArray(job) && h('div.array', progressBar(job.progress), h('div.legend',
      phasesOf(job.progress)
        .map(({ text, tone }) => h('span.key', { class: tone === 'amber' ? 'blank' : `${tone} tasks` }, text)))),
  ];
}

/**
 * @param {string} id
 * @returns {{title: string, content: Content}}
 */
export function jobView(id) {
  const entry = need(`jobs/${id}`);
  if (entry.error && entry.error.code === 'not_found') {
    return { title: `Job ${id}`, content: [heading(`Job ${id}`), empty('The cluster knows no such job.',
      'Ended jobs are forgotten after a while. Accounting has each one that ran:', `qacct -j ${id}`)] };
  }
  const found = entry.data && entry.data.jobs[0];
  const task = found && chosenTask(found);
  return {
    title: found ? `Job ${id} (${found.name})` : `Job ${id}`,
    content: [
      heading(found ? h('bdi', found.name) : `Job ${id}`, found && found.can_control && controls(found)),
      loaded(entry, () => [standing(found), whyPanel(found), usagePanel(found, task), outputPanel(found, task),
        isArray(found) && tasksPanel(found, task), requestPanel(found)]),
    ],
  };
}
