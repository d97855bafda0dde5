// <job-output source="PATH" run="START">: the end of a job's file, followed while the element is on a visible page.
// A change of `run` says that there may be more to read.

import { open, pollPause } from './api.js';
import { sentence } from './format.js';
import { Transcript } from './transcript.js';

const TAIL_BYTES = 128 * 1024;
const FLOOD_BYTES = 2 * 1024 * 1024;

class JobOutput extends HTMLElement {
  /**
   * @returns {string[]}
   */
  static get observedAttributes() {
    return ['run'];
  }

  /** Starts to read. */
  connectedCallback() {
    if (!this.transcript) {
      this.transcript = new Transcript();
      this.status = Object.assign(document.createElement('p'), { className: 'note' });
      this.status.setAttribute('role', 'status');
      this.append(this.transcript.element, this.status);
      this.offset = null;
      this.onVisibility = () => this.restart();
    }
    document.addEventListener('visibilitychange', this.onVisibility);
    this.restart();
  }

  /** Closes the stream. */
  disconnectedCallback() {
    document.removeEventListener('visibilitychange', this.onVisibility);
    this.restart();
  }

  /** A stream that is open ends by itself. */
  attributeChangedCallback() {
    if (this.transcript && !this.reading) this.restart();
  }

  /**
   * @param {string} text
   */
  say(text) {
    const whole = text + (this.transcript.isCut ? ' This is the last part of the file.' : '');
    if (this.status.textContent !== whole) this.status.textContent = whole;
  }

  /** Ends the stream, and opens another from where it was if somebody can see it. */
  async restart() {
    clearTimeout(this.timer);
    if (this.reading) this.reading.abort();
    this.reading = null;
    if (!this.isConnected || document.hidden) return;
    const reading = this.reading = new AbortController();
    const { text, goesOn } = await this.read(reading.signal).catch(error => this.explain(error));
    if (this.reading !== reading) return;
    reading.abort();
    this.reading = null;
    this.say(text);
    if (goesOn) this.timer = setTimeout(() => this.restart(), pollPause());
  }

  /**
   * @param {Error} error
   * @returns {{text: string, goesOn: boolean}}
   */
  explain(error) {
    if (!error.code || error.isOutage || error instanceof DOMException) {
      return { text: 'The connection broke. The output goes on when it is back.', goesOn: true };
    }
    if (error.code === 'not_started') return { text: 'It has not started yet.', goesOn: true };
    const isFinal = ['forbidden', 'bad_request', 'unauthorized'].includes(error.code) ||
      (error.code === 'not_found' && !this.hasAttribute('run'));
    return { text: sentence(error.message), goesOn: !isFinal };
  }

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<{text: string, goesOn: boolean}>} why it has stopped, and whether to try again
   */
  async read(signal) {
    const from = this.offset === null ? `tail=${TAIL_BYTES}` : `offset=${this.offset}`;
    const response = await open(`${this.getAttribute('source')}&follow=true&${from}`, { signal });
    const offset = Number(response.headers.get('X-Offset'));
    if (offset !== this.offset) this.transcript.reset(offset > 0);
    this.offset = offset;
    const reader = response.body.getReader();
    let mark = { time: performance.now(), offset };
    for (;;) {
      if (this.hasAttribute('run')) this.say(this.offset ? 'Following.' : 'Following. Nothing is written yet.');
      const { done, value } = await reader.read();
      if (done || signal.aborted) break;
      this.offset += value.length;
      this.transcript.add(value);
      if (performance.now() - mark.time > pollPause()) mark = { time: performance.now(), offset: this.offset };
      if (this.offset - mark.offset > FLOOD_BYTES) {
        this.offset = null;
        return { text: 'There is too much to follow, so this skips ahead.', goesOn: true };
      }
    }
    return { text: this.offset ? 'The run has ended.' : 'The run has ended, and wrote nothing here.',
      goesOn: this.hasAttribute('run') };
  }
}

customElements.define('job-output', JobOutput);
