/* Draws a group from the JSON of `dupes`, for the report and the explorer. Users' text goes in as text. */
/* exported byId, groupCard */
/* global readFen, drawBoard */
'use strict';

const SPELLINGS_SHOWN = 12;
const PLACES_SHOWN = 6;
const NOTES = ['written', 'solution', 'event', 'score', 'result', 'move'];

/* Control characters, and those that turn text around, are shown as their bytes. */
const visible = text => text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
  each => encodeURI(each).toLowerCase().replace(/%/g, '\\x'));

/* Lists of children are flattened, and empty children left out. */
function fill(parent, ...children) {
  parent.replaceChildren();
  children.flat(Infinity).filter(child => child || child === 0)
    .forEach(child => parent.append(typeof child === 'string' ? visible(child) : child));
  return parent;
}

/* `properties` may be just a class. */
const element = (name, properties, ...children) => fill(Object.assign(document.createElement(name),
  typeof properties === 'string' ? {className: properties} : properties), children);
const byId = id => document.getElementById(id);
const numeral = count => count.toLocaleString('en');
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? '' : 's'}`;
const note = text => text && element('span', 'note', text);
const tag = text => [' ', element('span', 'why', text)];
/* Text in a right-to-left script would otherwise draw its neighbours in. */
const apart = (text, className = '') => element('bdi', className, text);
const placeName = ({source, line}) => element('span', {}, apart(source), `:${line}`);
const code = text => element('code', {}, text);
const cutNote = (count, noun) => count > 0 && element('p', 'note cut',
  `This page leaves out ${counted(count, noun)} more; `, code('--format csv'), ' lists all.');

function boardFigure(fen, marked = [], caption = null) {
  const read = readFen(fen);
  const turn = read?.white !== null && `${read?.white ? 'White' : 'Black'} to move`;
  return read && element('figure', {}, drawBoard(fen, false, {marked}), element('figcaption', {}, caption || turn));
}

/* Marks what lies between the start and the end that two parts have in common. */
function markPart([...part], [...model]) {
  const most = Math.min(part.length, model.length);
  let [head, tail] = [0, 0];
  while (head < most && part[head] === model[head]) head++;
  while (head + tail < most && part.at(-1 - tail) === model.at(-1 - tail)) tail++;
  if (head + tail === part.length && part.length !== model.length) {
    head = tail = 0; // only something is missing, so all is marked
  }
  const text = (from, to) => part.slice(from, to).join('');
  const end = part.length - tail;
  return [text(0, head), head < end && element('mark', {}, text(head, end)), text(end)];
}

/* Compares rank with rank and field with field. Every other part is a separator. */
function markDifferences(fen, model) {
  const [parts, models] = [fen, model].map(text => text.split(/([ /_\t])/));
  return parts.map((part, i) => markPart(part, models[i] || ''));
}

const isPlayed = spelling => spelling.at[0].played || spelling.at[0].ply > 0;

function spellingLine(spelling, first, times) {
  /* Moves are no difference between two records that both were reached by them. */
  const differs = spelling.differs.filter(why => why !== 'moves' || !isPlayed(first) || !isPlayed(spelling));
  const isImage = differs.includes('symmetry');
  return element('div', 'spelling line', `${numeral(spelling.count)} ${times} `,
    element('code', 'fen', isImage ? spelling.fen : markDifferences(spelling.fen, first.fen)),
    differs.map(tag), spelling.count > 1 && tag('same text'), isImage && [' ', note('an image of the first')]);
}

const facts = (entries, marked = []) => entries.map(([name, value]) => value &&
  [' ', element('span', 'fact', `${name}: `,
    element(marked.includes(name) ? 'mark' : 'span', {}, apart(value, name === 'written' ? 'label fen' : 'label')))]);
const columnFacts = place => facts(Object.entries(place.columns || {}));

/* `marked` are the fields that its group disagrees in. */
function placeLine(place, marked = []) {
  /* A table's game is numbered by its line. */
  const game = place.game && place.game !== place.line ? `, game ${place.game}` : '';
  const ply = place.ply ? `, ply ${place.ply}` : place.played && !place.written ? ', after its moves' : '';
  return element('div', 'place line',
    place.label && [element(marked.includes('label') ? 'mark' : 'span', {}, apart(place.label, 'label name')), ' '],
    placeName(place), game + ply, facts(NOTES.map(name => [name, place[name]]), marked), columnFacts(place));
}

/* Shows the places that report/abridge.h picks, and folds the others. `times` follows a spelling's
 * count, and `figureOf` may give its board. */
function placeLines({spellings, disagrees = [], left_out: leftOut = 0}, times = '×', figureOf = () => null) {
  const labelled = spellings.flatMap(spelling => spelling.at).filter(place => place.label);
  const disagreeing = labelled.find(place => place.label !== labelled[0].label);
  const [lines, folded] = [[], []];
  let hidden = leftOut;
  spellings.forEach((spelling, number) => {
    const [shown, rest] = [[], []];
    spelling.at.forEach((place, i) => {
      const most = i && place.source !== spelling.at[i - 1].source ? 2 * PLACES_SHOWN : PLACES_SHOWN;
      const fits = (number < SPELLINGS_SHOWN || shown.length) && shown.length < most;
      (fits || place === disagreeing ? shown : rest).push(placeLine(place, disagrees.map(each => each.field)));
    });
    lines.push(shown.length > 0 && [spellingLine(spelling, spellings[0], times), figureOf(spelling.fen), shown]);
    folded.push(rest.length > 0 && [spellingLine(spelling, spellings[0], times), rest]);
    hidden += rest.length;
  });
  return [lines, hidden > 0 && element('details', {},
    element('summary', {}, counted(hidden, 'more place')), folded, cutNote(leftOut, 'place'))];
}

const groupHeading = (group, noun, name, fen, link) => [
  element('div', 'line', element('b', {}, counted(group.count, noun)), ' ', note(`id ${group.id}`), link),
  element('div', 'line', note(name), ' ', element('code', 'fen', fen))];

/* The board is the first record's, since under --symmetry the key may be an image that none has.
 * Spellings that differ only in their rights or clocks share a board. */
function groupCard(group, {link, remark, times} = {}) {
  const drawn = new Set();
  const figureOf = fen => {
    const read = readFen(fen);
    const name = read && read.board.join('') + (read.white === false);
    return read && !drawn.has(name) && drawn.add(name) && boardFigure(fen);
  };
  return element('section', 'group', figureOf(group.spellings[0]?.fen || '') || figureOf(group.key),
    element('div', {}, groupHeading(group, 'record', 'key', group.key, link), remark,
      placeLines(group, times, figureOf)));
}
