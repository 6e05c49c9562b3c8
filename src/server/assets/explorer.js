/* The explorer. All of its state is in the address, so bookmarks and the browser's buttons work:
 * `q` and `moves` or a `game` give a line of play, `ply` is the place in it, and `flip` turns the
 * board. `page` or `find` opens the duplicates. */
/* global drawBoard, watchBoard, element, counted, players, movesPanel, gamesPanel, placesPanel, groupCard */
'use strict';

const byId = id => document.getElementById(id);
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const linkTo = state => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== undefined))}`;
const go = state => location.assign(linkTo(state));
const isDuplicates = state => 'page' in state || 'find' in state;
const seenNames = new Map();
let shown = null; // {line, ply, board} of the position on the board
let chosen = null; // the square whose piece is picked up
let renderings = 0;

async function ask(path, parameters = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error('fendex serve does not answer. Is it still running?');
  });
  const answer = await response.json().catch(() => ({error: `The request was refused (${response.status}).`}));
  if (answer.error) {
    throw new Error(answer.error);
  }
  return answer;
}

/* The address of a line that goes on with `move` from the position shown. */
function afterMove(move) {
  const {line, ply} = shown;
  const state = address();
  if (line[ply + 1] && line[ply + 1].uci === move.uci) {
    return {...state, ply: ply + 1};
  }
  const moves = [...line.slice(1, ply + 1), move].map(each => each.uci).join(' ');
  return {q: state.game ? line[0].fen : state.q, moves, flip: state.flip};
}

function showBoard() {
  const {line, ply, board} = shown;
  const last = line[ply].uci;
  byId('board').replaceChildren(drawBoard(board.fen, 'flip' in address(), {
    last: last && last !== '0000' ? [last.slice(0, 2), last.slice(2, 4)] : [],
    chosen: chosen ? [chosen] : [],
    target: [...new Set(board.moves.filter(move => move.uci.startsWith(chosen)).map(move => move.uci.slice(2, 4)))],
  }));
}

function touch(square) {
  const moves = shown.board.moves.filter(move => [move.uci, move.uci960].some(uci => uci.startsWith(chosen + square)));
  byId('promotion').hidden = moves.length < 2;
  byId('promotion').replaceChildren(...(moves.length < 2 ? [] : moves).map(move =>
    element('button', {onclick: () => go(afterMove(move))}, move.san)));
  const canMove = shown.board.moves.some(move => move.uci.startsWith(square));
  chosen = square !== chosen && !moves.length && canMove ? square : null;
  showBoard();
  if (moves.length === 1) {
    go(afterMove(moves[0]));
  }
}

function showLine(state, game) {
  const {line, ply} = shown;
  byId('line').replaceChildren(...line.slice(1).flatMap((move, i) => {
    const [, turn, , , , number] = line[i].fen.split(' ');
    const link = element('a', {href: linkTo({...state, ply: i + 1})},
      (turn === 'w' ? `${number}. ` : i ? '' : `${number}… `) + move.san);
    link.ariaCurrent = i + 1 === ply ? 'step' : null;
    return [link, ' '];
  }));
  const current = byId('line').querySelector('[aria-current]');
  byId('line').scrollTop = current ? current.offsetTop - byId('line').offsetTop - byId('line').clientHeight / 2 : 0;
  byId('playing').replaceChildren(...(game.id ? [
    element('b', {}, players(game)), ` ${game.result} `,
    element('a', {href: `api/game.pgn?id=${game.id}`, download: 'game.pgn'}, 'PGN')] : []));
  byId('first').disabled = byId('back').disabled = ply === 0;
  byId('last').disabled = byId('forward').disabled = ply === line.length - 1;
  byId('fen').textContent = shown.board.fen;
}

function showPosition(state, position) {
  const {line, ply, board} = shown;
  seenNames.set(line[ply].fen, position.name && [position.eco, position.name].filter(Boolean).join(' '));
  const name = line.slice(0, ply + 1).map(each => seenNames.get(each.fen)).filter(Boolean).pop();
  const turn = `${board.fen.includes(' w ') ? 'White' : 'Black'} to move`;
  byId('name').textContent = name || turn;
  document.title = `${name || board.fen} – fendex`;
  byId('count').textContent = (name ? `${turn}. ` : '') +
    (position.found ? `${counted(position.count, 'record')}, id ${position.id}` : 'Not in the index');
  byId('moves').replaceChildren(...movesPanel(position, board, move => linkTo(afterMove(move))));
  byId('games').replaceChildren(...gamesPanel(position, game =>
    linkTo({game: game.id, ply: game.ply, flip: state.flip})));
  byId('places').replaceChildren(...placesPanel(position));
}

/* Each of these two fetches what a view needs, and returns the function that shows it. */
async function loadExplorer(state) {
  const game = await (state.game ? ask('game', {id: state.game}) :
    ask('line', {q: state.q || 'startpos', moves: state.moves || ''}));
  const line = game.line_of_play;
  const ply = 'ply' in state ? Math.max(0, Math.min(parseInt(state.ply) || 0, line.length - 1)) : line.length - 1;
  const q = line[ply].fen;
  const [board, position] = await Promise.all([ask('board', {q}), ask('position', {q})]);
  return () => {
    [shown, chosen] = [{line, ply, board}, null];
    byId('promotion').hidden = true;
    showBoard();
    showLine(state, game);
    showPosition(state, position);
  };
}

async function loadDuplicates(state) {
  const page = Math.max(1, parseInt(state.page) || 1);
  const pageLink = (number, text) => element('a', {href: linkTo({page: number})}, text);
  let groups;
  let pager;
  if (state.find) {
    const position = await ask('position', {q: state.find});
    groups = position.count > 1 ? [position] : [];
    pager = [['That position is not in the index.', 'That position occurs only once.'][position.count] || '1 group.',
      pageLink(1, 'All groups')];
  } else {
    const answer = await ask('duplicates', {page: page - 1});
    groups = answer.groups;
    pager = answer.total === 0 ? ['There are no duplicates.'] : [
      `${counted(answer.total, 'group')}, the largest first. Page ${page} of ${answer.pages.toLocaleString('en')}.`,
      ...(page > 1 ? [pageLink(1, 'First'), pageLink(page - 1, 'Previous')] : []),
      ...(page < answer.pages ? [pageLink(page + 1, 'Next'), pageLink(answer.pages, 'Last')] : [])];
  }
  return () => {
    document.title = 'Duplicates – fendex';
    byId('pager').replaceChildren(...pager);
    byId('groups').replaceChildren(...groups.map(group => groupCard(group, q => linkTo({q}))));
  };
}

async function render() {
  const [state, rendering] = [address(), ++renderings];
  const view = isDuplicates(state) ? 'duplicates' : 'explore';
  const [about, show] = await Promise.all([ask('index'), (isDuplicates(state) ? loadDuplicates : loadExplorer)(state)])
    .catch(error => [null, error.message]);
  if (rendering !== renderings) {
    return;
  }
  byId('error').hidden = Boolean(about);
  byId('error').textContent = about ? '' : show;
  for (const each of ['explore', 'duplicates']) {
    byId(each).hidden = each !== view || !about;
    byId(`${each}-tab`).ariaCurrent = each === view ? 'page' : null;
  }
  if (about) {
    byId('about').textContent = `${about.path}: ${counted(about.positions, 'position')}`;
    byId('explore-tab').href = view === 'explore' ? linkTo(state) : byId('explore-tab').href;
    show();
  }
  document.body.dataset.shows = location.hash;
}

/* It counts from the address, which is ahead of the board while a key is held down. */
function step(plies) {
  const last = shown.line.length - 1;
  const now = Number(address().ply || ('ply' in address() ? 0 : last));
  const ply = Math.max(0, Math.min(now + plies, last));
  if (ply !== now) {
    go({...address(), ply});
  }
}

const ACTIONS = {
  first: ['Home', () => step(-Infinity)],
  back: ['ArrowLeft', () => step(-1)],
  forward: ['ArrowRight', () => step(1)],
  last: ['End', () => step(Infinity)],
  flip: ['f', () => location.replace(linkTo({...address(), flip: 'flip' in address() ? undefined : 1}))],
};

for (const [id, [key, act]] of Object.entries(ACTIONS)) {
  byId(id).addEventListener('click', act);
  document.addEventListener('keydown', event => {
    if (event.key.toLowerCase() === key.toLowerCase() && !byId('explore').hidden && event.target !== byId('query') &&
        !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      act();
    }
  });
}
byId('search').addEventListener('submit', event => {
  event.preventDefault();
  const text = byId('query').value.trim() || undefined;
  byId('query').blur();
  go(isDuplicates(address()) ? {find: text, page: text ? undefined : 1} : {q: text, flip: address().flip});
});
watchBoard(byId('board'), () => 'flip' in address(), touch);
fetch('pieces.svg').then(response => response.text()).then(pieces => {
  document.body.insertAdjacentHTML('beforeend', pieces);
  window.addEventListener('hashchange', render);
  render();
});
