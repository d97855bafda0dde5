// The last part of a stream of bytes, as plain text that scrolls along unless the reader has scrolled up.

const KEPT_CHARACTERS = 256 * 1024;
const BLOCK_CHARACTERS = 8 * 1024;
const PAINT_MS = 50;

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/**
 * @param {string} line
 * @returns {string} from the last carriage return that has text behind it, so that a progress bar is one line
 */
function lastDrawing(line) {
  let end = line.length;
  while (line[end - 1] === '\r') end--;
  return line.slice(line.lastIndexOf('\r', end - 1) + 1);
}

/**
 * @param {string} text
 * @returns {string} without colours and other codes for a terminal
 */
function plain(text) {
  return text.split('\n').map(lastDrawing).join('\n').replace(TERMINAL_CODES, '').replace(/\r/g, '');
}

export class Transcript {
  /** Its `element` is for the caller to place. */
  constructor() {
    this.element = Object.assign(document.createElement('pre'), { className: 'output', tabIndex: 0 });
    this.element.setAttribute('aria-label', 'The job’s output');
    this.lines = document.createElement('div');
    this.lastLine = document.createTextNode('');
    this.element.append(this.lines, this.lastLine);
    this.reset(false);
  }

  /**
   * @param {boolean} isCut whether what follows is not the start of the file
   */
  reset(isCut) {
    this.clear(isCut);
    this.decoder = new TextDecoder();
  }

  /**
   * @param {boolean} isCut
   */
  clear(isCut) {
    this.lines.replaceChildren();
    this.lastLine.data = '';
    Object.assign(this, { isCut, startsInLine: isCut, kept: 0, unpainted: '' });
  }

  /**
   * @param {Uint8Array} bytes
   */
  add(bytes) {
    const text = this.unpainted + this.decoder.decode(bytes, { stream: true });
    if (text.length > KEPT_CHARACTERS) this.clear(true);
    this.unpainted = text.slice(-KEPT_CHARACTERS);
    this.timer = this.timer || setTimeout(() => this.paint(), PAINT_MS);
  }

  /**
   * Lines are kept in blocks, so that the oldest can go without a new layout of the rest.
   * @param {string} text whole lines
   */
  addLines(text) {
    const { lines } = this;
    if (!lines.lastChild || lines.lastChild.firstChild.length > BLOCK_CHARACTERS) {
      lines.appendChild(document.createElement('div')).append('');
    }
    lines.lastChild.firstChild.appendData(text);
    this.kept += text.length;
    while (this.kept > KEPT_CHARACTERS && lines.firstChild !== lines.lastChild) {
      this.kept -= lines.firstChild.firstChild.length;
      lines.firstChild.remove();
      this.isCut = true;
    }
  }

  /** Shows what has come. The unfinished line is kept, since more of it may change its look. */
  paint() {
    const { element, unpainted } = this;
    const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 8;
    const end = unpainted.lastIndexOf('\n') + 1;
    const start = this.startsInLine ? unpainted.indexOf('\n') + 1 : 0;
    if (end) this.addLines(plain(unpainted.slice(start < end ? start : 0, end)));
    this.unpainted = lastDrawing(unpainted.slice(end));
    this.lastLine.data = plain(this.unpainted);
    this.startsInLine = false;
    this.timer = 0;
    if (isAtEnd) element.scrollTop = element.scrollHeight;
  }
}
