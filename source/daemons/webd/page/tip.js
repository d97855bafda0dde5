// The one tooltip, for what the pointer or the keyboard is on.

const GAP = 8;

/**
 * @param {string} text
 * @param {number} x the point in the window that it is to stand above
 * @param {number} y
 */
export function showTip(text, x, y) {
  const tip = document.getElementById('tip');
  tip.textContent = text;
  tip.hidden = false;
  const left = Math.min(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - GAP);
  tip.style.translate = `${Math.max(GAP, left) + scrollX}px ${Math.max(0, y - tip.offsetHeight - GAP) + scrollY}px`;
}

/** Also when it is not shown. */
export function hideTip() {
  document.getElementById('tip').hidden = true;
}

addEventListener('keydown', event => event.key === 'Escape' && hideTip());
