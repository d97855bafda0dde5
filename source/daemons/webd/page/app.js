// The frame: which view an address has, who is signed in, and whether the cluster answers.

import { act } from './actions.js';
import { go, watchAddress } from './address.js';
import { keepProof } from './api.js';
import { budgetsView } from './budgets.js';
import { h, patch } from './dom.js';
import { moment, sentence } from './format.js';
import { hostView } from './host.js';
import { hostsView } from './hosts.js';
import { jobView } from './job.js';
import { jobsView } from './jobs.js';
import { overviewView } from './overview.js';
import { badge, empty, heading } from './parts.js';
import { reportsView } from './reports.js';
import { sharesView } from './shares.js';
import { connection, drive, forget, session, shownSince } from './store.js';
import { hideTip } from './tip.js';

/** By the first part of the path: the name in the menu, the view, and the view of one item. */
const SECTIONS = new Map([
  ['', ['Overview', overviewView]],
  ['jobs', ['Jobs', jobsView, jobView]],
  ['hosts', ['Hosts', hostsView, hostView]],
  ['shares', ['Fair share', sharesView]],
  ['budgets', ['Budgets', budgetsView]],
  ['reports', ['Reports', reportsView]],
]);
const OUTAGES = {
  no_master: 'qmaster does not answer. Running jobs go on.',
  unreachable: 'sge_webd does not answer, or the network is down.',
  timeout: 'The cluster does not answer.',
};

let drawnPath = location.pathname;

/**
 * @returns {{title: string, content: Content}}
 */
function signedOut() {
  return {
    title: 'Not signed in',
    content: h('section.panel.welcome', heading('You are not signed in'),
      location.pathname === '/sign-in' && h('p.problem', 'That link has been used, or has expired.'),
      h('p', 'There is no password. In a terminal on the cluster, run:'), h('pre.command', 'qmon'),
      h('p', 'It opens this page, signed in as you. For a browser elsewhere, this prints the link:'),
      h('pre.command', 'qmon -print')),
  };
}

/**
 * @returns {{title: string, content: Content}}
 */
function view() {
  if (connection.isSignedOut) return signedOut();
  const [, section, item] = location.pathname.split('/');
  const [, all, one] = SECTIONS.get(section === 'sign-in' ? '' : section) || [];
  if (all && !item) return all();
  if (one && (one === jobView ? /^\d+$/ : /^([^%]|%[0-7][\dA-F])+$/i).test(item)) return one(decodeURIComponent(item));
  return { title: 'No such page', content: [heading('No such page'), empty('Nothing has this address.')] };
}

/**
 * @returns {{title: string, content: Content}} the view, or a message if it cannot be made; polling goes on
 */
function viewOrFailure() {
  try {
    return view();
  } catch (error) {
    reportError(error);
    return { title: 'Error', content: [heading('This view has failed'), empty(String(error), 'Reload the page.')] };
  }
}

/** Revokes this browser's token. */
function signOut() {
  act({ path: 'session', method: 'DELETE', done: () => {
    keepProof('');
    forget(true);
  } });
}

/**
 * @param {?Object} who the session
 * @returns {Content}
 */
function masthead(who) {
  const [, section] = location.pathname.split('/');
  return [
    h('a.brand', { href: '/', title: who && `Version ${who.version}, qmaster on ${who.master}` },
      h('img', { src: '/static/icon.svg', alt: '', width: 22, height: 22 }),
      h('span', who ? who.cluster : 'Grid Engine')),
    !connection.isSignedOut && h('nav', { 'aria-label': 'Views' }, [...SECTIONS].map(([path, [name]]) =>
      h('a', { href: `/${path}`, 'aria-current': path === section && 'page' }, name))),
    who && h('div.user', h('span', who.user),
      who.read_only ? h('span', { title: 'To change anything, sign in again with qmon.' }, badge('read-only', 'amber'))
        : who.operator && badge(who.manager ? 'manager' : 'operator', 'grey'),
      h('button', { onclick: signOut }, 'Sign out')),
  ];
}

/**
 * @param {ApiError} outage
 * @returns {Shape}
 */
function banner(outage) {
  return h('p', h('b', OUTAGES[outage.code] || sentence(outage.message)),
    shownSince() > 0 && ` What you see is old: it is from ${moment(shownSince())}.`, ' This page keeps trying.');
}

/** Brings the whole page up to date. */
function draw() {
  const main = document.querySelector('main');
  const hadFocus = main.contains(document.activeElement);
  const who = connection.isSignedOut ? null : session();
  const { title, content } = viewOrFailure();
  document.title = [connection.outage && 'No answer', title, who ? who.cluster : 'Grid Engine']
    .filter(Boolean).join(' · ');
  patch(document.getElementById('masthead'), masthead(who));
  patch(document.getElementById('outage'), connection.outage && banner(connection.outage));
  patch(main, h('div.view', { key: location.pathname, class: connection.outage && 'old' }, content));
  if (drawnPath !== location.pathname) hideTip();
  if (drawnPath !== location.pathname || (hadFocus && document.activeElement === document.body)) {
    main.querySelector('h1').focus({ preventScroll: true });
  }
  drawnPath = location.pathname;
  if (who && drawnPath === '/sign-in') queueMicrotask(() => go('/', true));
}

const [, proof] = /^#proof=([\da-f]+)$/i.exec(location.hash) || [];
if (proof) {
  keepProof(proof);
  history.replaceState(null, '', location.pathname + location.search);
}
addEventListener('storage', () => forget(false)); // another tab has signed in or out
document.getElementById('skip').addEventListener('click', event => {
  event.preventDefault();
  document.querySelector('h1').focus();
});
const redraw = drive(draw);
watchAddress(redraw);
redraw();
