/* The tables and lists beside the board. Everything from the index goes in as text. */
/* exported element, numeral, counted, players, movesPanel, gamesPanel, placesPanel, groupCard */
/* global drawBoard */
'use strict';

const PLACES_UNFOLDED = 5;
const GAMES_DOWNLOADED = 10000;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(child => child !== null && child !== false));
  return made;
}

const numeral = count => count.toLocaleString('en');
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? '' : 's'}`;
const note = text => Boolean(text) && element('span', {className: 'note'}, text);
const numberCell = text => element('td', {className: 'number'}, text);
const player = (name, elo) => (name || '?') + (elo ? ` (${elo})` : '');
const players = game => `${player(game.white, game.white_elo)} – ${player(game.black, game.black_elo)}`;

/* A click anywhere in these rows follows their link. Each row is a list of cells. */
function linkedRows(...rows) {
  const body = element('tbody', {}, ...rows.filter(Boolean).map(cells => element('tr', {}, ...cells)));
  body.addEventListener('click', event => event.target.closest('a') || body.querySelector('a').click());
  return body;
}

/* A bar for the eye, and the same as figures. */
function resultsCell(move, flipped) {
  const counts = flipped ? [move.black, move.draws, move.white] : [move.white, move.draws, move.black];
  const decided = counts[0] + counts[1] + counts[2];
  const parts = ['white', 'draws', 'black'].map((className, i) => {
    const share = Math.round(100 * counts[i] / decided);
    const part = element('span', {className}, share >= 18 ? `${share}%` : '\u00a0');
    part.style.flexGrow = counts[i];
    return part;
  });
  return element('td', {}, decided > 0 && element('div', {className: 'results', ariaHidden: 'true'}, ...parts),
    element('div', {className: 'figures'}, counts.map(numeral).join(' / ')));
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
  return bodies.length === 0 ? [] : [element('table', {},
    element('thead', {}, element('tr', {}, heading('Move'), heading('Games', 'number'),
      heading('White / draws / Black'), heading('Rating', 'number'))),
    ...bodies)];
}

const isThinned = (group, about) => about.places > 0 && group.count > about.places;

function describeDownload(position, about) {
  const count = 'matching_games' in position ? position.matching_games : position.count;
  if (isThinned(position, about)) {
    return `the ${numeral(about.places)} highest rated of ${numeral(count)}, which are all that the index lists here,`;
  }
  return count > GAMES_DOWNLOADED ? `the top ${numeral(GAMES_DOWNLOADED)} of ${numeral(count)}` : 'the games';
}

function gamesPanel(position, about, where, linkTo) {
  const known = text => text && !text.startsWith('?');
  const bodies = position.top_games.map(game => linkedRows([
    element('td', {}, element('a', {href: linkTo(game)}, players(game)),
      note([game.event, game.date].filter(known).join(', '))),
    numberCell(game.result.replace(/1\/2/g, '½'))]));
  const href = `api/games.pgn?${new URLSearchParams({q: position.id, limit: GAMES_DOWNLOADED, where})}`;
  const text = `Download ${describeDownload(position, about)} as PGN`;
  return bodies.length === 0 ? [] : [element('h2', {}, 'Top games'), element('table', {}, ...bodies),
    element('p', {}, element('a', {id: 'download', href, download: 'games.pgn'}, text))];
}

function placeLine(place) {
  return element('div', {className: 'place'},
    `${place.source}:${place.line}${place.game ? ` (game ${place.game}, ply ${place.ply})` : ''} `,
    place.label !== null && element('span', {className: 'label'}, place.label));
}

/* Where only some records are listed, each count says of how many it is. */
function spellingLists(group, about) {
  const listed = group.spellings.reduce((sum, spelling) => sum + spelling.count, 0);
  const isSample = listed < group.count;
  const lists = group.spellings.map(spelling => {
    const rest = spelling.at.slice(PLACES_UNFOLDED);
    return element('div', {className: 'spelling'},
      `${numeral(spelling.count)} ${isSample ? `of these ${numeral(listed)}:` : '×'} `,
      element('code', {}, spelling.fen),
      ...spelling.differs.flatMap(why => [' ', element('span', {className: 'why'}, why)]),
      ...spelling.at.slice(0, PLACES_UNFOLDED).map(placeLine),
      rest.length > 0 && element('details', {},
        element('summary', {}, counted(rest.length, 'more place')), ...rest.map(placeLine)));
  });
  const reason = 'matching_games' in group ? 'They are of games that fit the filter.' :
    isThinned(group, about) ? 'The index keeps only the highest rated.' : 'fendex lookup --format json lists all.';
  const sample = `Only ${numeral(listed)} of the ${counted(group.count, 'record')} are listed. ${reason}`;
  return isSample ? [element('p', {className: 'note sample'}, sample), ...lists] : lists;
}

function placesPanel(position, about) {
  const heading = element('h2', {}, 'Spellings and places');
  return position.spellings.length ? [heading, ...spellingLists(position, about)] : [];
}

/* The board is the first record's, since under --symmetry the key may be an image that none has. */
function groupCard(group, about, linkTo) {
  const first = group.spellings[0] && group.spellings[0].fen;
  const fen = /^([1-8pnbrqkPNBRQK]{1,8}\/){7}[1-8pnbrqkPNBRQK]{1,8} [wb] /.test(first) ? first : group.key;
  return element('section', {className: 'group'},
    element('figure', {}, drawBoard(fen),
      element('figcaption', {}, `${fen.includes(' b ') ? 'Black' : 'White'} to move`)),
    element('div', {}, element('b', {}, counted(group.count, 'record')), ' ', note(`id ${group.id}`), ' ',
      element('a', {href: linkTo(fen.startsWith(group.key.split(' ')[0]) ? group.key : fen)}, 'Explore'),
      ...spellingLists(group, about)));
}
