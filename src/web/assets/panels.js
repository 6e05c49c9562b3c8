/* The tables and lists beside the board. */
/* exported players, movesPanel, gamesTable, gamesPanel, placesPanel, explorerCard */
/* global element, apart, numeral, counted, note, readFen, placeLines, groupCard */
'use strict';

const GAMES_DOWNLOADED = 10000;

const numberCell = text => element('td', 'number', text);
const player = (name, elo) => [apart(name || '?'), elo && ` (${elo})`];
const players = game => [player(game.white, game.white_elo), ' – ', player(game.black, game.black_elo)];

/* A click anywhere in these rows follows their link. Each row is a list of cells. */
function linkedRows(...rows) {
  const body = element('tbody', {}, rows.map(cells => cells && element('tr', {}, cells)));
  body.addEventListener('click', event => event.target.closest('a') || body.querySelector('a').click());
  return body;
}

/* A bar for the eye, and the same as figures. */
function resultsCell(move, flipped) {
  const counts = flipped ? [move.black, move.draws, move.white] : [move.white, move.draws, move.black];
  const decided = counts[0] + counts[1] + counts[2];
  const parts = ['white', 'draws', 'black'].map((className, i) => {
    const share = Math.round(100 * counts[i] / decided);
    const part = element('span', className, share >= 18 ? `${share}%` : '\u00a0');
    part.style.flexGrow = counts[i];
    return part;
  });
  return element('td', {}, decided > 0 && element('div', {className: 'results', ariaHidden: 'true'}, parts),
    element('div', 'figures', counts.map(numeral).join(' / ')));
}

/* Under --symmetry the index names the moves of the key's board, so they are matched to this one's. */
function movesPanel(position, board, linkTo) {
  const bodies = position.moves.map(move => {
    const legal = board.moves.find(each => each.indexed === move.uci);
    return linkedRows(
      [element('td', {}, element('a', legal ? {href: linkTo(legal)} : {}, (legal || move).san)),
        numberCell(numeral(move.games)), resultsCell(move, board.flipped), numberCell(move.rating || '')],
      move.name && [element('td', {colSpan: 4}, note(move.name))]);
  });
  const heading = (text, className = '') => element('th', {className, scope: 'col'}, text);
  return bodies.length > 0 && element('table', {},
    element('thead', {}, element('tr', {}, heading('Move'), heading('Games', 'number'),
      heading('White / draws / Black'), heading('Rating', 'number'))),
    bodies);
}

const isThinned = (group, about) => about.places > 0 && group.count > about.places;

const gameCount = position => position.matching_games ?? position.count;

function describeDownload(position) {
  const count = gameCount(position);
  return count > GAMES_DOWNLOADED ? `the top ${numeral(GAMES_DOWNLOADED)} of ${numeral(count)}` : 'the games';
}

function gamesTable(games, linkTo) {
  const known = text => text && !text.startsWith('?');
  return element('table', {}, games.map(game => linkedRows([
    element('td', {}, element('a', {href: linkTo(game)}, players(game)),
      note([game.event, game.date].filter(known).map((text, i) => [i > 0 && ', ', apart(text)]))),
    numberCell(game.result.replace(/1\/2/g, '½'))])));
}

/* A tree has a line for each rare game, so that of many games keeps the moves of a thousandth of them. */
function gamesPanel(position, where, fen, linkTo) {
  const least = Math.ceil(gameCount(position) / 1000);
  const link = (id, file, parameters, text) => element('a',
    {id, href: `api/${file}?${new URLSearchParams({q: fen, where, ...parameters})}`, download: file}, text);
  return position.top_games.length > 0 && [element('h2', {}, 'Top games'), gamesTable(position.top_games, linkTo),
    element('p', {}, link('download', 'games.pgn', {limit: GAMES_DOWNLOADED},
      `Download ${describeDownload(position)} as PGN`), ' · ',
    link('download-tree', 'tree.pgn', least > 1 ? {min_count: least} : {},
      `Download their tree${least > 1 ? ` of moves with ${numeral(least)} games or more` : ''}`))];
}

/* Where only some records are listed, each count says of how many it is. */
function describeSample(group, about) {
  const listed = group.spellings.reduce((sum, spelling) => sum + spelling.count, 0);
  const reason = 'matching_games' in group ? 'They are of games that fit the filter.' :
    isThinned(group, about) ? 'The index keeps only the highest rated.' : 'fendex lookup --format json lists all.';
  const text = `Only ${numeral(listed)} of the ${counted(group.count, 'record')} are listed. ${reason}`;
  return listed < group.count ? {remark: element('p', 'note sample', text), times: `of these ${numeral(listed)}:`} : {};
}

function placesPanel(position, about) {
  const {remark, times} = describeSample(position, about);
  return position.spellings.length > 0 &&
    [element('h2', {}, 'Spellings and places'), remark, placeLines(position, times)];
}

/* Its link leads to the first record's board, which under --symmetry need not be the key's. */
function explorerCard(group, about, linkTo) {
  const first = group.spellings[0]?.fen || '';
  const isImage = readFen(first) && !first.startsWith(group.key.split(' ')[0]);
  const link = [' ', element('a', {href: linkTo(isImage ? first : group.key)}, 'Explore')];
  return groupCard(group, {link, ...describeSample(group, about)});
}
