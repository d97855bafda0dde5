// Figures as words. What is not known is a dash.

export const UNKNOWN = '–';

const CLOCK = new Intl.DateTimeFormat('en-GB', { hour: '2-digit', minute: '2-digit' });
const DAY = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });
const DATE = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });
const NUMBERS = [0, 1, 2, 3].map(
  digits => new Intl.NumberFormat('en', { minimumFractionDigits: digits, maximumFractionDigits: digits }));

/**
 * @param {?number} value
 * @param {number} [digits] after the point, up to 3
 * @returns {string}
 */
export function number(value, digits = 0) {
  return Number.isFinite(value) ? NUMBERS[digits].format(value) : UNKNOWN;
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 * @returns {string}
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {?number} fraction
 * @param {number} [digits]
 * @returns {string}
 */
export function percent(fraction, digits = 0) {
  return Number.isFinite(fraction) ? `${number(fraction * 100, digits)}%` : UNKNOWN;
}

/**
 * @param {?number} bytes
 * @returns {string} in the units that qsub takes, which are powers of 1024
 */
export function size(bytes) {
  if (!Number.isFinite(bytes)) return UNKNOWN;
  const power = Math.max(0, Math.min(5, Math.floor(Math.log2(bytes) / 10)));
  return `${number(bytes / 1024 ** power, 1).replace(/\.0$/, '')} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/**
 * @param {?number} seconds
 * @returns {string} in its two largest units
 */
export function duration(seconds) {
  if (!Number.isFinite(seconds)) return UNKNOWN;
  const whole = Math.max(0, Math.round(seconds));
  const parts = [[whole / 86400, 'd'], [whole / 3600 % 24, 'h'], [whole / 60 % 60, 'min'], [whole % 60, 's']];
  const first = parts.findIndex(([amount]) => amount >= 1);
  return first < 0 ? '0 s' : parts.slice(first, first + 2).filter(([amount]) => amount >= 1)
    .map(([amount, unit]) => `${Math.floor(amount)} ${unit}`).join(' ');
}

/**
 * @param {number} time seconds since 1970
 * @returns {string}
 */
export function clock(time) {
  return CLOCK.format(time * 1000);
}

/**
 * @param {number} time
 * @returns {string}
 */
export function date(time) {
  return DATE.format(time * 1000);
}

/**
 * @param {?number} time
 * @returns {string} in the browser's time zone, with as much of the date as differs from today's
 */
export function moment(time) {
  if (!time) return UNKNOWN;
  if (date(time) === DATE.format()) return clock(time);
  const isThisYear = new Date(time * 1000).getFullYear() === new Date().getFullYear();
  return `${(isThisYear ? DAY : DATE).format(time * 1000)}, ${clock(time)}`;
}

/**
 * @param {string} text a message of the cluster's
 * @returns {string} with a full stop
 */
export function sentence(text) {
  return /[.!?]$/.test(text.trim()) ? text.trim() : `${text.trim()}.`;
}
