// The view of the share tree.

import { parameters } from './address.js';
import { csvButton } from './download.js';
import { h } from './dom.js';
import { UNKNOWN, number, percent } from './format.js';
import { bar, empty, heading, loaded, portion, searchBox, table } from './parts.js';
import { need, session } from './store.js';

const NODES_SHOWN = 500;

/**
 * @param {Object} node
 * @returns {Shape} its name, indented by its depth
 */
function branch(node) {
  const path = node.node_name.split('/').filter(Boolean);
  return h('span.branch', { title: node.node_name, style: { '--depth': Math.max(0, path.length - 1) } },
    path.pop() || 'The whole tree');
}

/**
 * @param {Object[]} nodes
 * @returns {Content}
 */
function tree(nodes) {
  const { user } = session() || {};
  const wanted = (parameters().name || '').trim().toLowerCase();
  const below = nodes.length > 1 ? nodes.filter(node => node.node_name !== '/') : nodes;
  const shown = below.filter(node => node.node_name.toLowerCase().includes(wanted));
  const whileActive = member => node => node.job_count ? percent(node[member], 1) : UNKNOWN;
  if (!shown.length) return empty('No node matches.');
  return [
    table([
      { title: 'Node', style: 'name', cell: wanted ? node => node.node_name : branch },
      { title: 'Shares', style: 'number wide', cell: node => number(node.shares) },
      { title: 'Of the tree', style: 'number wide', cell: node => percent(node['total%'], 1) },
      { title: 'Jobs', style: 'number wide', cell: node => number(node.job_count) },
      { title: 'Target', style: 'number', cell: whileActive('long_target_share') },
      { title: 'Actual', style: 'number', cell: node => percent(node.actual_share, 1) },
      { title: 'Use', style: 'gauge', cell: node => h('span.aimed', bar([[node.actual_share, 'blue']]),
        node.job_count > 0 && h('span.aim', { style: { left: portion(node.long_target_share) } })) },
      { title: 'Next', style: 'number wide', cell: whileActive('short_target_share') },
    ], shown.slice(0, NODES_SHOWN), { key: node => node.node_name, mark: node => node.user_name === user }),
    shown.length > NODES_SHOWN &&
      h('p.note', `These are the first ${NODES_SHOWN} of ${number(shown.length)}. Filter by name for the rest.`),
    h('p.note', 'The target is a node’s part among those that have jobs, and the actual figure its part of the ' +
      'recent usage. Next is what the scheduler aims at now, to make up for the difference.'),
  ];
}

/**
 * @returns {{title: string, content: Content}}
 */
export function sharesView() {
  const entry = need('shares', { every: 15 });
  const nodes = entry.data ? entry.data.nodes : [];
  return {
    title: 'Fair share',
    content: [
      heading('Fair share', nodes.length > 0 && [searchBox('name', 'Filter by name'), csvButton('shares.csv', nodes)]),
      h('section.panel', { 'aria-label': 'Share tree' }, loaded(entry, () => nodes.length ? tree(nodes) : empty(
        'This cluster has no share tree.',
        'A share tree divides the cluster among users and projects. A manager adds one with:', 'qconf -astree'))),
    ],
  };
}
