/* The tables and lists beside the board. Everything from the index goes in as text. */
/* exported element, counted, players, movesPanel, gamesPanel, placesPanel, groupCard */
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

/* A click anywhere in a row follows its link. */
function linkedRow(...cells) {
  const row = element('tr', {}, ...cells);
  row.addEventListener('click', event => event.target.closest('a') || row.querySelector('a').click());
  return row;
}

function resultBar(move, flipped) {
  const counts = flipped ? [move.black, move.draws, move.white] : [move.white, move.draws, move.black];
  const decided = counts[0] + counts[1] + counts[2];
  const title = `White won ${numeral(counts[0])}, ${numeral(counts[1])} drawn, Black won ${numeral(counts[2])}`;
  const kinds = ['white', 'draws', 'black'];
  return decided > 0 && element('div', {className: 'results', title}, ...kinds.map((className, i) => {
    const share = Math.round(100 * counts[i] / decided);
    const part = element('span', {className}, share >= 18 ? `${share}%` : '\u00a0');
    part.style.flexGrow = counts[i];
    return part;
  }));
}

/* Under --symmetry the index names the moves of the key's board, so they are matched to this one's. */
function movesPanel(position, board, linkTo) {
  const rows = position.moves.map(move => {
    const legal = board.moves.find(each => each.indexed === move.uci);
    return linkedRow(
      element('td', {}, element('a', legal ? {href: linkTo(legal)} : {}, (legal || move).san), note(move.name)),
      numberCell(numeral(move.games)), element('td', {}, resultBar(move, board.flipped)),
      numberCell(move.rating || ''));
  });
  const heading = (text, className = '') => element('th', {className}, text);
  return rows.length === 0 ? [] : [element('table', {},
    element('thead', {}, element('tr', {}, heading('Move'), heading('Games', 'number'),
      heading('White / draws / Black'), heading('Rating', 'number'))),
    element('tbody', {}, ...rows))];
}

function gamesPanel(position, linkTo) {
  const known = text => text && !text.startsWith('?');
  const rows = position.top_games.map(game => linkedRow(
    element('td', {}, element('a', {href: linkTo(game)}, players(game)),
      note([game.event, game.date].filter(known).join(', '))),
    numberCell(game.result.replace(/1\/2/g, '½'))));
  const href = `api/games.pgn?${new URLSearchParams({q: position.id, limit: GAMES_DOWNLOADED})}`;
  const which = position.count > GAMES_DOWNLOADED ? `the top ${numeral(GAMES_DOWNLOADED)}` : 'the games';
  return rows.length === 0 ? [] : [
    element('h2', {}, 'Top games'), element('table', {}, element('tbody', {}, ...rows)),
    element('p', {}, element('a', {id: 'download', href, download: 'games.pgn'}, `Download ${which} as PGN`))];
}

function placeLine(place) {
  return element('div', {className: 'place'},
    `${place.source}:${place.line}${place.game ? ` (game ${place.game}, ply ${place.ply})` : ''} `,
    place.label !== null && element('span', {className: 'label'}, place.label));
}

function spellingLists(group) {
  return group.spellings.map(spelling => {
    const rest = spelling.at.slice(PLACES_UNFOLDED);
    return element('div', {className: 'spelling'},
      `${numeral(spelling.count)} × `, element('code', {}, spelling.fen),
      ...spelling.differs.flatMap(why => [' ', element('span', {className: 'why'}, why)]),
      ...spelling.at.slice(0, PLACES_UNFOLDED).map(placeLine),
      rest.length > 0 && element('details', {},
        element('summary', {}, counted(rest.length, 'more place')), ...rest.map(placeLine)));
  });
}

function unlistedNote(group) {
  const unlisted = group.count - group.spellings.reduce((sum, spelling) => sum + spelling.count, 0);
  return unlisted > 0 && element('p', {className: 'note'},
    `${counted(unlisted, 'more record')} not shown. `, element('code', {}, 'fendex lookup --format json'),
    ' lists all that the index keeps.');
}

function placesPanel(position) {
  return position.found ?
    [element('h2', {}, 'Spellings and places'), ...spellingLists(position), unlistedNote(position) || ''] : [];
}

function groupCard(group, linkTo) {
  return element('section', {className: 'group'},
    element('figure', {}, drawBoard(group.key),
      element('figcaption', {}, `${group.key.includes(' b ') ? 'Black' : 'White'} to move`)),
    element('div', {}, element('b', {}, counted(group.count, 'record')), ' ', note(`id ${group.id}`), ' ',
      element('a', {href: linkTo(group.key)}, 'Explore'), ...spellingLists(group), unlistedNote(group)));
}
