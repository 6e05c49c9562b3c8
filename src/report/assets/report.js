/* The report's filter. A FEN matches by position, and other words match by text. */
/* global readFen, positionNames */
'use strict';

const keyOptions = new URLSearchParams(document.querySelector('meta[name=key-options]').content);
const filter = document.getElementById('filter');
const groups = [...document.querySelectorAll('.group')];
const namesOfGroup = new Map();

function namesIn(group) {
  if (!namesOfGroup.has(group)) {
    const fens = [...group.querySelectorAll('.key, .written')].map(code => readFen(code.textContent));
    namesOfGroup.set(group, fens.filter(Boolean).flatMap(fen => positionNames(fen, keyOptions)));
  }
  return namesOfGroup.get(group);
}

function matcherFor(text) {
  const fen = readFen(text);
  if (fen) {
    const wanted = fen.white === null ? fen.board.join('') : positionNames(fen, keyOptions)[0];
    return group => namesIn(group).some(name => (fen.white === null ? name.slice(0, 64) : name) === wanted);
  }
  const words = text.toLowerCase().split(/\s+/).filter(Boolean).map(word => word.replace(/^0x(?=[0-9a-f]{16}$)/, ''));
  return group => {
    const folded = group.querySelector('details');
    const all = group.textContent.toLowerCase();
    if (folded && words.length) {
      folded.open = words.some(word => folded.textContent.toLowerCase().includes(word));
    }
    return words.every(word => all.includes(word));
  };
}

function applyFilter() {
  const matches = matcherFor(filter.value);
  for (const group of groups) {
    group.hidden = !matches(group);
  }
  const count = groups.filter(group => !group.hidden).length;
  const isPartial = document.querySelector('#coverage code, .cut');
  const found = `${count} of the ${groups.length} on this page ${count === 1 ? 'matches' : 'match'}.`;
  const rest = isPartial ? ' The page leaves some out; --format csv has them all.' : '';
  document.getElementById('matches').textContent = filter.value.trim() ? found + rest : '\u00a0';
}

document.getElementById('search').hidden = !groups.length;
filter.addEventListener('input', applyFilter);
/* After Back, the browser puts the filter's text back without an event. */
window.addEventListener('pageshow', () => setTimeout(applyFilter));
