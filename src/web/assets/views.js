/* Draws the page from what was fetched for a state. */
/* exported showError, keepingFocus, showBoard, showPromotions, showExplorer, showNames, showRecent, showDuplicates */
/* global linkTo, withLine, describeFilter, drawBoard, byId, fill, element, apart, numeral, counted */
/* global players, movesPanel, gamesTable, gamesPanel, placesPanel, explorerCard */
'use strict';

/* It stands under the form that it is about. */
function showError(message, form = 'search') {
  byId(form).after(byId('error'));
  byId('error').hidden = !message;
  byId('error').textContent = message || '';
  if (message) {
    byId('error').scrollIntoView({block: 'nearest'});
  }
}

/* Where drawing removes or disables what has the focus, that passes to its like, or to a neighbour. */
function keepingFocus(draw) {
  const focused = document.activeElement;
  const part = focused.closest('#moves, #games, #recent, #line, #names, #play, #promotion, #duplicates');
  draw();
  if (part && !(focused.checkVisibility() && !focused.disabled)) {
    const usable = within => [...within.querySelectorAll('a[href], button:enabled')].filter(it => it.checkVisibility());
    const like = part.id !== 'moves' && usable(part).find(each => each.textContent === focused.textContent);
    (like || usable(part)[0] || usable(byId('play'))[0])?.focus({preventScroll: true});
  }
}

/* `chosen` is the square whose piece is picked up, or null. */
function showBoard({state, line, ply, board}, chosen) {
  const last = line[ply].uci;
  fill(byId('board'), drawBoard(board.fen, 'flip' in state, {
    last: last && last !== '0000' ? [last.slice(0, 2), last.slice(2, 4)] : [],
    chosen: chosen ? [chosen] : [],
    target: [...new Set(board.moves.filter(move => move.uci.startsWith(chosen)).map(move => move.uci.slice(2, 4)))],
  }));
}

/* The queen comes first. */
function showPromotions(moves, play) {
  const rank = move => 'qrbn'.indexOf(move.uci[4]);
  byId('promotion').hidden = !moves.length;
  fill(byId('promotion'), [...moves].sort((a, b) => rank(a) - rank(b)).map(move =>
    element('button', {onclick: () => play(move)}, move.san)));
}

function showLine({state, line, ply, board, game}) {
  fill(byId('line'), line.slice(1).flatMap((move, i) => {
    const [, turn, , , , number] = line[i].fen.split(' ');
    const link = element('a', {href: linkTo({...state, ply: i + 1})},
      (turn === 'w' ? `${number}. ` : i ? '' : `${number}… `) + move.san);
    link.ariaCurrent = i + 1 === ply ? 'step' : null;
    return [link, ' '];
  }));
  const current = byId('line').querySelector('[aria-current]');
  byId('line').scrollTop = current ? current.offsetTop - byId('line').clientHeight / 2 : 0;
  const about = game ? [element('b', {}, players(game)), ` ${game.result} `,
    element('a', {href: `api/game.pgn?id=${game.id}`, download: 'game.pgn'}, 'PGN')] :
    ['The index no longer has this game under that number. These were its moves.'];
  fill(byId('playing'), state.game && about);
  byId('first').disabled = byId('back').disabled = ply === 0;
  byId('last').disabled = byId('forward').disabled = ply === line.length - 1;
  byId('fen').textContent = board.fen;
}

function describeTurn(board) {
  const [mover, other] = board.fen.includes(' w ') ? ['White', 'Black'] : ['Black', 'White'];
  if (board.moves.length) {
    return `${mover} to move`;
  }
  return board.check ? `Checkmate, ${other} has won` : 'Stalemate';
}

function showHeading({line, ply, board, position}) {
  const named = line.slice(0, ply + 1).filter(each => each.name || each.eco).pop();
  const name = named && [named.eco, named.name].filter(Boolean).join(' ');
  const games = position.matching_games;
  const matching = games === undefined ? '' : ` The filter leaves ${counted(games, 'game')}.`;
  const count = position.found ? `${counted(position.count, 'record')}, id ${position.id}.${matching}` :
    'Not in the index.';
  byId('name').textContent = name || describeTurn(board);
  byId('count').textContent = (name ? `${describeTurn(board)}. ` : '') + count;
  document.title = `${name || board.fen} – fendex`;
}

function showFilter({state, about, position}) {
  const form = byId('filter');
  const words = describeFilter(state);
  form.querySelector('fieldset').disabled = Boolean(about.noFilter);
  byId('filter-off').textContent = about.noFilter || '';
  byId('filter-summary').textContent =
    about.noFilter ? 'Filter: not on this index' : words ? `Filter: ${words}` : 'Filter the games';
  const doubts = (position.warnings || []).map(text => text.replace('--where', 'The filter'));
  if (state.colour && !state.player && !about.noFilter) {
    doubts.push('A colour needs a player');
  }
  byId('doubts').textContent = doubts.map(text => `${text}.`).join(' ');
}

const linkToGame = ({state, line}) => game =>
  linkTo({...withLine(state, line.slice(0, 1)), start: undefined, game: game.id, ply: game.ply});

/* `found` is missing where the filter has no player. */
function showNames({state}, found) {
  const link = (picked, ...text) => element('a',
    {href: linkTo({...state, picked}), ariaCurrent: picked === state.picked ? 'true' : null}, text);
  fill(byId('names'), found && (!found.length ? 'No player has that name.' : [
    'Names, with all their games: ', found.length > 1 && [link(undefined, 'all'), ' '],
    found.map(({name, games}) => [link(name, apart(name), ` (${numeral(games)})`), ' '])]));
}

/* Without `games`, it offers to `find` them. */
function showRecent(view, games, find) {
  fill(byId('recent'), view.position.top_games.length > 0 && (!games || games.length > 0) && [
    element('h2', {}, 'Recent games'),
    games ? gamesTable(games, linkToGame(view)) : element('button', {onclick: find}, 'Find the most recent games')]);
}

/* `afterMove` gives the state that a move leads to. */
function showExplorer(view, afterMove) {
  const {board, position, about, where} = view;
  showBoard(view, null);
  showPromotions([]);
  showLine(view);
  showHeading(view);
  showFilter(view);
  fill(byId('moves'), movesPanel(position, board, move => linkTo(afterMove(move))));
  fill(byId('games'), gamesPanel(position, where, board.fen, linkToGame(view)));
  fill(byId('recent'));
  fill(byId('places'), placesPanel(position, about));
}

function pagerFor({total, pages}, page) {
  const link = (number, text) => element('a', {href: linkTo({page: number})}, text);
  const jump = element('input', {name: 'page', type: 'number', min: 1, max: pages, value: page, required: true});
  return total === 0 ? ['There are no duplicates.'] : [
    `${counted(total, 'group')}, the largest first.`,
    element('label', {}, 'Page ', jump, ` of ${numeral(pages)}`), element('button', {}, 'Go'),
    page > 1 && [link(1, 'First'), link(page - 1, 'Previous')],
    page < pages && [link(page + 1, 'Next'), link(pages, 'Last')]];
}

/* It has either one `position` that was asked for, or a `listing`. */
function showDuplicates({about, position, listing, page}) {
  const groups = listing ? listing.groups : [position].filter(each => each.count > 1);
  const outcomes = ['That position is not in the index.', 'That position occurs only once.'];
  document.title = 'Duplicates – fendex';
  fill(byId('pager'), listing ? pagerFor(listing, page) :
    [outcomes[position.count] || '1 group.', element('a', {href: linkTo({page: 1})}, 'All groups')]);
  fill(byId('pager-below'), listing?.pages > 1 && pagerFor(listing, page));
  fill(byId('groups'), groups.map(group => explorerCard(group, about, q => linkTo({q}))));
}
