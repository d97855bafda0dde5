// The address is a view's whole state, so links, reloading and Back all work alike.

import { query } from './api.js';

let announce = null;

/**
 * @returns {Object<string, string>} the parameters of the address
 */
export function parameters() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/**
 * @param {Object<string, *>} changes one without a value is removed
 * @returns {string} this view's address with those parameters
 */
export function changed(changes) {
  return location.pathname + query({ ...parameters(), ...changes });
}

/**
 * @param {string} address
 * @param {boolean} [replaces] whether Back should pass over the present address
 */
export function go(address, replaces) {
  const { pathname, searchParams } = new URL(address, location.href);
  const isOtherPage = pathname !== location.pathname || (searchParams.get('page') || '') !== (parameters().page || '');
  const isSame = address === location.pathname + location.search;
  history[replaces || isSame ? 'replaceState' : 'pushState'](null, '', address);
  if (isOtherPage) scrollTo(0, 0);
  announce();
}

/**
 * @param {function(): void} listener is called when the address has changed
 */
export function watchAddress(listener) {
  announce = listener;
  addEventListener('popstate', listener);
  addEventListener('click', event => {
    const link = event.target.closest('a[href^="/"]:not([download])');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.getAttribute('href'));
  });
}
