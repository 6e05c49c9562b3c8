/* The report's filter. A FEN matches by position, a whole label alone, and other words by text.
 * A group is made of lines, and those that match are marked. */
/* global about, byId, readFen, positionNames */
'use strict';

const keyOptions = Object.fromEntries(about.rules.map(({name, value}) => [name, value]));
const filter = byId('filter');
const cards = [...document.querySelectorAll('.group')];
const plain = text => text.normalize('NFD').replace(/[\u0300-\u036f]/g, '').toLowerCase();

function remembered(make) {
  const made = new Map();
  return line => (made.has(line) ? made : made.set(line, make(line))).get(line);
}

const textOf = remembered(line => plain([...line.childNodes].map(part => part.textContent).join(' ')));
const namesOf = remembered(line => [...line.querySelectorAll('.fen')].map(code => readFen(code.textContent))
  .filter(Boolean).flatMap(fen => [fen.board.join(''), ...positionNames(fen, keyOptions)]));
const labelsOf = remembered(line => [...line.querySelectorAll('.name')].map(label => plain(label.textContent).trim()));

/* SQL shows an id in decimal, and the page in hex. */
function spellingsOf(word) {
  const hex = /^-?\d{10,19}$/.test(word) && BigInt.asUintN(64, BigInt(word)).toString(16).padStart(16, '0');
  return [word.replace(/^0x(?=[0-9a-f]{16}$)/, ''), ...(hex ? [hex] : [])];
}

/* Tests of a line. A group matches if each test finds one of its lines. */
function testsFor(text) {
  const fen = readFen(text);
  const hasLabel = line => labelsOf(line).includes(plain(text).trim());
  if (!fen && text.trim() && [...document.querySelectorAll('.group .line')].some(hasLabel)) {
    return [hasLabel];
  }
  if (!fen) {
    const words = [...plain(text).matchAll(/["“„]([^"“”]+)["“”]?|same (?:text|moves)|\S+/g)];
    return words.map(([word, phrase]) => spellingsOf(phrase || word))
      .map(spellings => line => spellings.some(word => textOf(line).includes(word)));
  }
  /* A field that is not given may be anything. */
  const given = name => name.split(' ').slice(0, fen.fields).join(' ');
  const wanted = fen.white === null ? fen.board.join('') : given(positionNames(fen, keyOptions)[0]);
  return [line => namesOf(line).some(name => given(name) === wanted)];
}

function filterGroup(group, tests) {
  const lines = [...group.querySelectorAll('.line')];
  group.hidden = !tests.every(test => lines.some(test));
  for (const line of lines) {
    line.classList.toggle('hit', !group.hidden && tests.some(test => test(line)));
  }
  const folded = group.querySelector('details');
  if (folded && tests.length) {
    folded.open = !tests.every(test => lines.some(line => !folded.contains(line) && test(line)));
  }
}

function applyFilter() {
  const tests = testsFor(filter.value);
  cards.forEach(group => filterGroup(group, tests));
  const count = cards.filter(group => !group.hidden).length;
  const found = `${count} of the ${cards.length} on this page ${count === 1 ? 'matches' : 'match'}.`;
  const rest = document.querySelector('.cut') ? ' It leaves some out; --format csv has them all.' : '';
  byId('matches').textContent = tests.length ? found + rest : '\u00a0';
  const first = document.querySelector('.hit');
  if (first) {
    first.scrollIntoView({block: 'nearest'});
  }
}

byId('search').hidden = !cards.length;
filter.addEventListener('input', applyFilter);
/* After Back, the browser puts the filter's text back without an event. */
window.addEventListener('pageshow', () => setTimeout(applyFilter));
