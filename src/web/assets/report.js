/* Draws the report from the JSON lines in its page: groups, near pairs, and last what web/page.c says about it. */
/* global byId, element, numeral, counted, note, tag, code, cutNote, boardFigure, columnFacts, placeLine */
/* global apart, placeName, groupHeading, groupCard */
'use strict';

const items = byId('content').textContent.split('\n').map(line => JSON.parse(line));
const about = items.pop();
const {totals} = about;
const areGames = about.noun === 'game';
const IMAGES = [undefined, 'flip', 'mirror', 'both'];
const IMAGE_WORDS = ['', 'flipped', 'mirrored', 'flipped and mirrored'];
const GAME_CELLS = ['White', 'Black', 'Event', 'Date', 'Round', 'Result', 'Plies'];
/* In the order of about.bars. */
const BARS = [
  ['clocks', 'other move counters'],
  ['en-passant', 'an en passant square that makes no difference'],
  ['castling', 'the same castling rights in other letters, or rights that were already lost'],
  ['turn', 'the other side to move, which was ignored'],
  ['symmetry', 'the board flipped or mirrored'],
  ['moves', 'one was written as a FEN, and the other reached by moves'],
  ['notation', 'other spacing, capitals or missing fields'],
  areGames ? ['same moves', 'the whole main line'] : ['same text', 'an exact repeat'],
  ['cut', 'only the start of it'],
];

function whyItGoes(game, kept) {
  const image = IMAGE_WORDS[IMAGES.indexOf(game.image) ^ IMAGES.indexOf(kept.image)];
  const annotation = game.annotation - kept.annotation;
  return [tag(game.plies < kept.plies ? `cut at ply ${game.plies} of ${kept.plies}` : 'same moves'),
    image && tag(image), annotation !== 0 && [' ', note(`${annotation < 0 ? 'less' : 'more'} annotation`)]];
}

const COPY_RULE = about.is_by_moves ?
  [code('--take moves'), ' matches games with the same first position and main line, whatever their tags.'] :
  [code('--take game'), ' matches games of 20 plies or more if one has all the moves of the other, the players agree,',
    ' and no date, time, id, round or result differs. Shorter games need the same moves and seven roster tags.',
    ' The longest stays; among equals, one that names its players, then the best annotated, then the first.'];

/* One record of each value comes first, so that a rare one is never folded away. */
const disagreement = ({disagrees = []}) => disagrees.map(({field, values, others}) => element('div', 'disagreement',
  element('div', 'line', element('b', {}, `They disagree in the ${field}`),
    field === 'score' && !about.index && ', from White\'s side'),
  values.map(each => element('div', 'value line', `${numeral(each.count)} × `,
    element('mark', {}, apart(each.value, 'label')), ' ',
    element('span', 'where', each.count > 1 ? 'first at ' : 'at ', placeName(each),
      each.label && [' ', apart(each.label, 'label name')]))),
  others > 0 && element('div', 'value note', `${counted(others, 'record')} with other values`)));

function gameRow(game, number, [kept]) {
  const cells = GAME_CELLS.map(heading => element('td', {}, apart(game[heading.toLowerCase()])));
  cells.forEach((cell, i) => cell.dataset.heading = GAME_CELLS[i]);
  /* Most labels only repeat the players and the date. */
  const label = game.label && !(game.white && game.label.startsWith(game.white)) && game.label;
  return element('tr', number ? 'line' : 'line stays',
    element('th', {scope: 'row'}, number ? whyItGoes(game, kept) : element('b', {}, 'stays')), cells,
    element('td', 'where', placeName(game), label && [' ', apart(label, 'name')], columnFacts(game)));
}

function gamesCard(group) {
  const games = group.spellings[0].at;
  const headings = ['Copy', ...GAME_CELLS, 'Place'].map(text => element('th', {}, text));
  const hasPlayers = games.some(game => /[\p{L}\d]/u.test((game.white || '') + (game.black || '')));
  return element('section', 'group games', boardFigure(games[0].last_fen, [], 'The end of the game that stays'),
    element('div', {}, groupHeading(group, 'game', 'last position', games[0].last_fen), disagreement(group),
      !hasPlayers && !about.is_by_moves &&
        element('p', 'note', 'No players were found in these games, so no name could tell them apart.')),
    element('table', {}, element('thead', {}, element('tr', {}, headings)), element('tbody', {}, games.map(gameRow))),
    cutNote(group.left_out, 'game'));
}

function pairCard({distance, pair, image}) {
  const turned = IMAGE_WORDS[IMAGES.indexOf(image)];
  const squares = distance ? `: ${pair[0].squares.join(' ')}` : ', but other rights';
  return element('section', 'group pair',
    element('p', 'line', element('b', {}, `Near puzzles, with ${counted(distance, 'differing square')}${squares}`),
      tag('near'), ' ', turned && note(`The second is shown as written, which is ${turned} against the first.`)),
    pair.map(puzzle => element('div', {}, boardFigure(puzzle.fen, puzzle.squares), placeLine(puzzle),
      puzzle.count > 1 && element('div', 'line', tag(counted(puzzle.count - 1, 'exact duplicate'))),
      element('div', 'line', element('code', 'fen', puzzle.fen), ' ', note(`id ${puzzle.id}`)))));
}

/* An index knows its key options and its thinning, but not how its files were read. */
function describeInputs({sources, source_count: count, index, options, rules, min_count: least, places}) {
  const madeWith = [
    ...rules.map(({name, value, usual}) => value !== usual && `--${name}${name === 'chess960' ? '' : ` ${value}`}`),
    least && `--min-count ${least}`, places && `--places ${places}`].filter(Boolean).join(' ');
  return ['In ', !count && 'no file', sources.filter(Boolean).map((path, i) => [i > 0 && ', ', code(path)]),
    count > sources.length && ` and ${counted(count - sources.length, 'more file')}`,
    index ? [', as the index ', code(index), ' has them', madeWith && ['. It was made with ', code(madeWith)],
      options && ['. This report has ', code(options)]] : [', with ', options ? code(options) : 'the default options'],
    '.'];
}

function totalBoxes() {
  const nouns = {conflicts: 'conflict', records: about.noun, positions: about.distinct, duplicates: 'duplicate',
    groups: 'group', rejected: 'rejection', near_pairs: 'near pair'};
  return Object.keys(nouns).filter(name => name in totals).map(name =>
    element('div', {}, element('b', {}, numeral(totals[name])), nouns[name] + (totals[name] === 1 ? '' : 's')));
}

function chart({bars, charted, selected}) {
  const largest = Math.max(...bars);
  return largest > 0 && [element('h2', {}, areGames ? 'How the copies differ' : 'How the repeats are written'),
    element('p', 'note', 'In ', charted < selected && 'the largest ', counted(charted, 'group'),
      charted < totals.groups && ` of ${numeral(totals.groups)}`,
      areGames ? '.' :
        ['. Each bar counts the spellings that differ in that way from their group\'s first; one spelling can differ',
          ' in several. Same text counts the records that repeat a spelling exactly.']),
    element('div', 'chart', BARS.map(([name, meaning], i) => bars[i] > 0 && [
      element('span', {}, tag(name), ` ${meaning}`),
      element('div', {className: 'bar', style: `width: ${100 * bars[i] / largest}%`}),
      element('span', {}, numeral(bars[i]))]))];
}

const leftOut = (shown, all) => shown < all && element('span', 'cut',
  ` ${numeral(all - shown)} left out. For the rest, run it again with `, code(`--limit ${all}`), ' or ',
  code('--format csv'), '.');

function coverage(shown, selected) {
  const [noun, all] = 'conflicts' in totals ? ['conflict', totals.conflicts] : ['group', totals.groups];
  if (selected) {
    return [`This page and its filter cover ${counted(shown, noun)}`,
      shown === selected && selected >= all ? ', and none is left out.' : '.', leftOut(shown, selected),
      selected < all && ` The options above leave out ${counted(all - selected, `other ${noun}`)}.`];
  }
  const among = totals.rejected ? ` among the ${counted(totals.records, about.noun)} that could be read` : '';
  const nouns = noun === 'group' ? 'duplicates' : 'conflicts';
  return all ? `No ${nouns} fit these options.` : `There are no ${nouns}${among}.`;
}

const pairsHeading = shown => element('div', {id: 'pairs'}, element('h2', {}, counted(totals.near_pairs, 'near pair')),
  element('p', 'note', 'One puzzle\'s solution is or starts the other\'s, and their boards differ on the marked ',
    'squares. ', code('dedup'), ' removes neither.',
    !about.has_columns && [' To help you choose, ', code('--columns Rating'), ' shows that column of each.'],
    leftOut(shown, totals.near_pairs)));

const groups = items.filter(item => item.spellings);
const pairs = items.filter(item => item.pair);
document.title = `fendex: ${about.title.toLowerCase()}`;
byId('search').before(element('header', {}, element('h1', {}, about.title),
  element('p', 'inputs', describeInputs(about)), element('div', 'totals', totalBoxes()),
  areGames && element('p', {id: 'rule'}, COPY_RULE), chart(about),
  element('p', {id: 'coverage'}, coverage(groups.length, about.selected),
    totals.rejected > 0 && [' ', element('b', {}, `${counted(totals.rejected, about.noun)} could not be read`), '; ',
      code('fendex check'), ' says why.'],
    pairs.length > 0 && [' ', element('a', {href: '#pairs'}, 'The near pairs'), ' follow.'])));
byId('search').after(element('main', {}, groups.map(group =>
  (areGames ? gamesCard(group) : groupCard(group, {remark: disagreement(group)}))),
totals.near_pairs > 0 && pairsHeading(pairs.length), pairs.map(pairCard)));
