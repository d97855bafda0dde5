// Slots over time. The backlog has a plot and a scale of its own, since it can dwarf the cluster.

import { h } from './dom.js';
import { clock, moment, number } from './format.js';
import { portion } from './parts.js';
import { hideTip, showTip } from './tip.js';

const SIDE = 1000;
const KEY_STEPS = { ArrowLeft: -1 / 60, ArrowRight: 1 / 60, Home: -1, End: 1 };

/** @typedef {{time: number, used: number, total: number, waiting: number}} Sample */

/**
 * @param {number} most
 * @returns {number} a round and even figure that is no less
 */
function ceiling(most) {
  const unit = Math.max(2, 10 ** Math.floor(Math.log10(Math.max(1, most))) / 5);
  return Math.max(1, Math.ceil(most / unit)) * unit;
}

/**
 * @param {Sample[]} samples each holds until the next
 * @param {function(number): number} place gives a time's fraction of the width
 * @param {string} area the member to fill
 * @param {string} [limit] the member to draw as a line
 * @returns {Shape}
 */
function plot(samples, place, area, limit) {
  const top = ceiling(Math.max(...samples.map(sample => Math.max(sample[area], limit ? sample[limit] : 0))));
  const x = sample => (SIDE * place(sample.time)).toFixed(1);
  const steps = member => samples.map((sample, index) =>
    `${index ? 'H' : 'M'}${x(sample)}${index ? 'V' : ' '}${(SIDE * (1 - sample[member] / top)).toFixed(1)}`).join('');
  return h('div.plot', { key: area, class: limit ? 'blue' : 'amber low' },
    h('div.scale', (limit ? [top, top / 2, 0] : [top, 0]).map(value => h('span', number(value)))),
    h('svg', { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: 'none' },
      h('path.area', { d: `${steps(area)}V${SIDE}H${x(samples[0])}Z` }), h('path.line', { d: steps(area) }),
      limit && h('path.limit', { d: steps(limit) })));
}

/**
 * @param {?Sample} sample
 * @returns {string}
 */
function describe(sample) {
  const amount = value => number(value, Number.isInteger(value) || value >= 10 ? 0 : 1);
  return sample ? `${amount(sample.used)} of ${amount(sample.total)} slots in use, ${amount(sample.waiting)} waited for`
    : 'nothing was recorded';
}

/**
 * @param {Sample[]} all oldest first; the last is now
 * @param {number} hours
 * @returns {Shape}
 */
export function chart(all, hours) {
  const end = all[all.length - 1].time;
  const start = end - hours * 3600;
  const at = time => all.filter(sample => sample.time <= time).pop();
  const samples = [at(start), ...all.filter(sample => sample.time > start)].filter(Boolean);
  const place = time => Math.max(0, (time - start) / (end - start));
  const step = hours * 600;
  const zone = new Date(end * 1000).getTimezoneOffset() * 60;
  const ticks = [0, 1, 2, 3, 4, 5].map(back => end - (end - zone) % step - back * step);

  const point = (element, choose) => {
    const box = element.querySelector('svg').getBoundingClientRect();
    const fraction = element.fraction = Math.max(0, Math.min(1, choose(box)));
    const time = start + fraction * (end - start);
    element.style.setProperty('--at', fraction);
    showTip(`${moment(time)}\n${describe(at(time))}`, box.left + fraction * box.width, box.top);
  };
  return h('div.chart', {
    tabindex: 0, role: 'img', 'aria-label': `Slots over the last ${hours} h. Now ${describe(at(end))}.`,
    onpointermove: event => point(event.currentTarget, box => (event.clientX - box.left) / box.width),
    onkeydown: event => {
      if (!KEY_STEPS[event.key] || event.altKey) return;
      event.preventDefault();
      const { fraction = 1 } = event.currentTarget;
      point(event.currentTarget, () => fraction + KEY_STEPS[event.key]);
    },
    onpointerleave: hideTip, onblur: hideTip,
  },
  h('div.legend', h('span.key.blue', 'Slots in use'), h('span.key.dashed', 'All slots')),
  plot(samples, place, 'used', 'total'),
  h('div.legend', h('span.key.amber', 'Slots that jobs wait for')),
  plot(samples, place, 'waiting'),
  h('div.ticks', ticks.filter(time => place(time) > 0.03 && place(time) < 0.97)
    .map(time => h('span', { style: { left: portion(place(time)) } }, clock(time)))));
}
