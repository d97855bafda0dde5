// Views describe elements, and patch() changes only what differs. So a refresh leaves focus, selection, scroll
// positions and typed text alone. A string only ever becomes a text node or an attribute's value.

const SVG_TAGS = new Set(['svg', 'path']);

/** @typedef {{tag: string, id: string, props: Object, children: Array<Shape|string>}} Shape */
/** @typedef {Shape|string|number|boolean|null|undefined|Array<Content>} Content */

/** @type {WeakMap<Node, {props: Object, nodes: Map<string, Node>}>} */
const drawn = new WeakMap();

/**
 * Describes an element. Among its props, `key` tells it from its siblings, `style` is an object, and `onNAME` listens.
 * @param {string} name the tag, and its classes after dots
 * @param {...(Object|Content)} rest the props, if it has any, and then the children
 * @returns {Shape}
 */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split('.');
  const hasProps = Boolean(rest[0]) && rest[0].constructor === Object && !rest[0].tag;
  const { key, ...props } = hasProps ? rest.shift() : {};
  props.class = [...classes, props.class].filter(Boolean).join(' ') || null;
  return { tag, id: key === undefined ? name : `${tag} ${key}`, props, children: flatten(rest) };
}

/**
 * @param {Content} content
 * @returns {Array<Shape|string>}
 */
function flatten(content) {
  return [content].flat(Infinity).filter(child => child || child === 0).map(child => child.tag ? child : String(child));
}

/**
 * @param {Event} event
 */
function dispatch(event) {
  const listener = drawn.get(event.currentTarget).props[`on${event.type}`];
  if (listener) listener(event);
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {*} value
 */
function setProp(element, name, value) {
  if (name.startsWith('on')) element.addEventListener(name.slice(2), dispatch);
  else if (name === 'style') Object.entries(value || {}).forEach(([key, text]) => element.style.setProperty(key, text));
  else if (name === 'value') element.value = value;
  else if (value === null || value === undefined || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? '' : value);
}

/**
 * @param {Node|undefined} node
 * @param {Shape|string} shape
 * @returns {Node} that node brought up to date, or a new one
 */
function update(node, shape) {
  if (!shape.tag) {
    if (node && node.data !== shape) node.data = shape;
    return node || document.createTextNode(shape);
  }
  const element = node || (SVG_TAGS.has(shape.tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', shape.tag) : document.createElement(shape.tag));
  patch(element, shape.children);
  const state = drawn.get(element);
  for (const name of Object.keys({ ...state.props, ...shape.props })) {
    if (state.props[name] !== shape.props[name]) setProp(element, name, shape.props[name]);
  }
  state.props = shape.props;
  return element;
}

/**
 * @param {Node} node
 * @returns {boolean} whether moving it would lose the focus or the selection
 */
function isInUse(node) {
  return node.isConnected && (node.contains(document.activeElement) || node.contains(getSelection().anchorNode));
}

/**
 * Gives an element these children. Those that it has made for itself stay.
 * @param {Element} parent
 * @param {Content} content
 */
export function patch(parent, content) {
  const state = drawn.get(parent) || { props: {}, nodes: new Map() };
  const nodes = new Map();
  const seen = new Map();
  for (const shape of flatten(content)) {
    const kind = shape.id || '';
    seen.set(kind, (seen.get(kind) || 0) + 1);
    const id = `${seen.get(kind)} ${kind}`;
    nodes.set(id, update(state.nodes.get(id), shape));
  }
  for (const [id, node] of state.nodes) {
    if (!nodes.has(id)) node.remove();
  }
  let next = parent.firstChild;
  for (const node of nodes.values()) {
    if (node === next || isInUse(node)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  state.nodes = nodes;
  drawn.set(parent, state);
}
