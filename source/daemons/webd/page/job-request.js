// What a job asked for.

import { query } from './api.js';
import { h } from './dom.js';
import { duration, moment, number, size } from './format.js';
import { facts, jobLink, panel } from './parts.js';

const LINKS_SHOWN = 20;

/** The API gives resources as bare numbers, so the units go by the standard names. */
const UNITS = [
  [/^[hsd]_(rt|cpu)$/, duration],
  [/^([hs]_(vmem|rss|data|stack|core|fsize)|(m_)?(mem|swap|virtual)_(free|total|used))$/, size],
];

/**
 * @param {Object<string, *>} resources
 * @returns {string}
 */
function resourceList(resources) {
  return Object.entries(resources).map(([name, value]) => {
    const [, format = String] = (Number.isFinite(value) && UNITS.find(([names]) => names.test(name))) || [];
    return `${name} = ${value === null ? 'no limit' : format(value)}`;
  }).join(', ');
}

/**
 * @param {number[]} jobs
 * @returns {Content}
 */
function jobLinks(jobs) {
  return jobs.length > 0 && [jobs.slice(0, LINKS_SHOWN).map((job, index) => [index > 0 && ', ', jobLink(job)]),
    jobs.length > LINKS_SHOWN && ` and ${number(jobs.length - LINKS_SHOWN)} more`];
}

/**
 * @param {Object} job
 * @returns {Shape}
 */
export function requestPanel(job) {
  if (!job.hard_resources) return panel('Request', null, h('p.note', 'The request of this job is no longer kept.'));
  const code = text => text && h('code', text);
  const listed = (name, value) => h('a', { href: `/jobs${query({ user: '*', [name]: value })}` }, value);
  return panel('Request', null, facts([
    ['Command', code([job.command, ...job.arguments].join(' '))],
    ['Directory', code(job.directory)],
    ['Resources', resourceList(job.hard_resources)],
    ['If possible', [resourceList(job.soft_resources), ...job.soft_queues].filter(Boolean).join(', ')],
    ['Queues', job.hard_queues.join(', ')],
    ['Parallel environment', job.pe && `${job.pe} ${job.slot_range}`],
    ['Tasks', job.tasks],
    ['Project', job.project && listed('project', job.project)],
    ['Class', job.job_class],
    ['Priority (-p)', job.posix_priority],
    ['Not before', moment(job.execution_time)],
    ['Deadline', moment(job.deadline)],
    ['Waits for', jobLinks(job.predecessors)],
    ['Awaited by', jobLinks(job.successors)],
    ['Output file', code(job.stdout)],
    ['Error file', code(job.stderr)],
  ]));
}
