// Requests to sge_webd. Changes and jobs' output need the proof, which unlike the cookie no other port can see.

export const API = '/api/v1/';

let proofInMemory = '';
let refreshSeconds = 3;

export class ApiError extends Error {
  /**
   * @param {string} code one of the API's, or `unreachable`
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
    this.isOutage = ['unreachable', 'no_master', 'timeout'].includes(code);
  }
}

/**
 * @param {string} proof empty to forget it
 */
export function keepProof(proof) {
  try {
    if (proof) localStorage.setItem('proof', proof);
    else localStorage.removeItem('proof');
  } catch (error) { // a browser may forbid storage
    proofInMemory = proof;
  }
}

/**
 * @returns {string}
 */
function keptProof() {
  try {
    return proofInMemory || localStorage.getItem('proof') || '';
  } catch (error) {
    return '';
  }
}

/**
 * @returns {number} the milliseconds that sge_webd wants between two polls
 */
export function pollPause() {
  return refreshSeconds * 1000;
}

/**
 * @param {Object<string, *>} parameters those without a value are left out
 * @returns {string} empty, or starting with `?`
 */
export function query(parameters) {
  const text = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return text && `?${text}`;
}

/**
 * @throws {ApiError} always
 */
function unreachable() {
  throw new ApiError('unreachable', 'sge_webd does not answer.');
}

/**
 * @param {string} path under the API's root
 * @param {{method: ?string, body: ?Object, signal: ?AbortSignal}} [options]
 * @returns {Promise<Response>} a successful one; otherwise it fails with an ApiError
 */
export async function open(path, { method, body, signal } = {}) {
  const headers = {};
  if (keptProof()) headers['X-Proof'] = keptProof();
  if (body) headers['Content-Type'] = 'application/json';
  const response = await fetch(API + path, { method, headers, signal, body: JSON.stringify(body), cache: 'no-store' })
    .catch(unreachable);
  refreshSeconds = Number(response.headers.get('X-Refresh-Seconds')) || refreshSeconds;
  if (response.ok) return response;
  const { code, message } = await response.json().catch(unreachable); // a proxy's own page is no JSON
  throw new ApiError(code, message);
}

/**
 * @param {string} path
 * @param {Object} [options] as for open()
 * @returns {Promise<Object>} the reply's document
 */
export async function request(path, options) {
  return (await open(path, options)).json().catch(unreachable);
}
