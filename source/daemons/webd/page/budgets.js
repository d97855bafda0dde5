// The view of budgets.

import { csvButton } from './download.js';
import { h } from './dom.js';
import { date, number, percent, sentence } from './format.js';
import { badge, bar, empty, heading, loaded, panel } from './parts.js';
import { need, session } from './store.js';

const WARNING_FRACTION = 0.8; // where qmaster mails too
const PURPOSE = 'A budget caps what a project or a user may spend.';

/**
 * @param {Object} budget
 * @returns {Shape}
 */
function budgetPanel({ name, projects, users, period, from, until, amount, spent, claimed, left, problem }) {
  const isKnown = spent !== null;
  const state = isKnown && (left <= 0 ? badge('nothing left', 'red')
    : spent >= WARNING_FRACTION * amount && badge(`${percent(spent / amount)} spent`, 'amber'));
  const scope = [projects.length && `Projects: ${projects.join(', ')}.`, users.length && `Users: ${users.join(', ')}.`,
    until ? `This ${period} runs from ${date(from)} until ${date(until)}.` : from && `It counts from ${date(from)}.`];
  return panel(name, state,
    problem && h('p.problem', sentence(problem)),
    isKnown ? h('div.budget', h('p', h('b.figure', number(left, 2)), ` left of ${number(amount, 2)}`),
      bar([[spent / amount, 'blue'], [claimed / amount, 'amber']]),
      h('div.legend', h('span.key.blue', `${number(spent, 2)} spent`),
        h('span.key.amber', `${number(claimed, 2)} claimed by running jobs`)))
      : h('p', `What is spent of its ${number(amount, 2)} is not known, so its jobs wait.`),
    h('p.note', scope.filter(Boolean).join(' ')));
}

/**
 * @returns {{title: string, content: Content}}
 */
export function budgetsView() {
  const entry = need('budgets', { every: 15 });
  const { operator } = session() || {};
  const all = entry.data ? entry.data.budgets : [];
  const none = () => h('section.panel', operator
    ? empty('This cluster has no budgets.', `${PURPOSE} A manager adds one with:`, 'qconf -abudget NAME')
    : empty('No budget applies to you.', PURPOSE));
  return {
    title: 'Budgets',
    content: [heading('Budgets', all.length > 0 && csvButton('budgets.csv', all)),
      loaded(entry, () => all.length ? h('div.pair', all.map(budgetPanel)) : none())],
  };
}
