/* Fetches what a state needs, and turns what the user does into new states. */
/* global address, linkTo, isDuplicates, movesOf, plyOf, withLine, FILTER_FIELDS, filterOf, watchBoard */
/* global byId, showError, showBoard, showPromotions, showExplorer, showDuplicates */
'use strict';

const PATIENCE_MS = 400;
const QUERY_LENGTH_MAX = 6000;
let shown = null; // what the explorer was last drawn from
let chosen = null; // the square whose piece is picked up
let renderings = 0;
let requests = 0;

async function ask(path, parameters = {}) {
  requests++;
  const timer = setTimeout(() => byId('waiting').hidden = false, PATIENCE_MS);
  try {
    const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`).catch(() => {
      throw new Error('fendex serve does not answer. Is it still running?');
    });
    const answer = await response.json().catch(() => ({error: `The request was refused (${response.status}).`}));
    if (answer.error) {
      throw new Error(answer.error);
    }
    return answer;
  } finally {
    clearTimeout(timer);
    byId('waiting').hidden = --requests === 0 || byId('waiting').hidden;
  }
}

const askLine = async (q, moves = '') => (await ask('line', {q: q || 'startpos', moves})).line_of_play;

async function askAbout() {
  const about = await ask('index');
  return {...about, noFilter: !about.has_games && 'This index stores no games.'};
}

function go(state) {
  if (linkTo(state) === (location.hash || '#')) {
    render();
  } else {
    location.assign(linkTo(state));
  }
}

/* ---- Loading. A loader gives a view, or a state to go to in its place. ---- */

async function loadLine(state) {
  const moves = movesOf(state).join(' ');
  const game = state.game && await ask('game', {id: state.game}).catch(error => {
    if (!moves) {
      throw error;
    }
  });
  const line = game && !moves ? game.line_of_play : await askLine(state.q || state.start, moves);
  const own = withLine(state, line);
  const isSame = game && linkTo(withLine(state, game.line_of_play)) === linkTo(own);
  return {line, game: isSame && game, state: {...own, game: state.game, ply: state.ply}};
}

async function loadExplorer(asked) {
  const [about, {line, game, state}] = await Promise.all([askAbout(), loadLine(asked)]);
  if (state.moves !== (asked.moves || '') || state.start !== asked.start || 'q' in asked) {
    return {instead: state};
  }
  const ply = plyOf(asked);
  const [q, where] = [line[ply].fen, about.noFilter ? '' : filterOf(state)];
  const view = {state: asked, about, line, ply, game, where};
  const askPosition = () => ask('position', {q, where}).catch(error => {
    view.error = `The filter is not applied: ${error.message}`;
    view.where = '';
    return ask('position', {q});
  });
  [view.board, view.position] = await Promise.all([ask('board', {q}), askPosition()]);
  return view;
}

async function loadDuplicates(state) {
  const about = await askAbout();
  if (state.find) {
    return {about, position: await ask('position', {q: state.find})};
  }
  const wanted = Math.min(Math.max(1, parseInt(state.page) || 1), 2 ** 31);
  const listing = await ask('duplicates', {page: wanted - 1});
  const page = Math.max(1, Math.min(wanted, listing.pages));
  return String(page) === state.page ? {about, listing, page} : {instead: {page}};
}

function show(view, tab) {
  for (const each of ['explore', 'duplicates']) {
    byId(each).hidden = each !== tab;
    byId(`${each}-tab`).ariaCurrent = each === tab ? 'page' : null;
  }
  byId('about').textContent = `${view.about.path}: ${view.about.positions.toLocaleString('en')} positions`;
  if (tab === 'duplicates') {
    showDuplicates(view);
    return;
  }
  const isElsewhere = shown && (shown.board.fen !== view.board.fen || shown.state.game !== view.state.game);
  [shown, chosen] = [view, null];
  byId('explore-tab').href = linkTo(view.state);
  showExplorer(view, move => afterMoves([move]));
  if (isElsewhere) {
    byId('table').scrollIntoView({block: 'nearest'});
  }
}

/* Where an address cannot be shown, the page stays as it is, or starts from the beginning. */
async function render() {
  const [state, rendering] = [address(), ++renderings];
  const [tab, load] = isDuplicates(state) ? ['duplicates', loadDuplicates] : ['explore', loadExplorer];
  const isBlank = byId('explore').hidden && byId('duplicates').hidden;
  const view = await load(state).catch(async error => ({
    ...(isBlank && await load(tab === 'explore' ? {} : {page: '1'}).catch(() => null)), error: error.message}));
  if (rendering !== renderings) {
    return;
  }
  if (view.instead) {
    history.replaceState(null, '', linkTo(view.instead));
    render();
    return;
  }
  showError(view.error);
  if (view.about) {
    show(view, tab);
  }
  document.body.dataset.shows = location.hash;
}

/* ---- What the user does ---- */

/* The state after these moves from the position shown. Moves that the line has already keep it. */
function afterMoves(moves) {
  const {state, line, ply} = shown;
  const follows = moves.every((move, i) => line[ply + 1 + i] && line[ply + 1 + i].uci === move.uci);
  return follows ? {...state, ply: ply + moves.length} : withLine(state, [...line.slice(0, ply + 1), ...moves]);
}

/* `square` is null where a piece is dropped beside the board. */
function touch(square) {
  const moves = shown.board.moves.filter(move => [move.uci, move.uci960].some(uci => uci.startsWith(chosen + square)));
  const canMove = shown.board.moves.some(move => move.uci.startsWith(square));
  chosen = square !== chosen && !moves.length && canMove ? square : null;
  showBoard(shown, chosen);
  showPromotions(moves.length > 1 ? moves : [], move => go(afterMoves([move])));
  if (moves.length === 1) {
    go(afterMoves(moves));
  }
}

/* The address is ahead of the board while a key is held down, but is of no use if it was refused. */
const currentState = () => (byId('error').hidden ? address() : shown.state);

function step(plies) {
  const state = currentState();
  const ply = Math.max(0, Math.min(plyOf(state) + plies, movesOf(state).length));
  if (ply !== plyOf(state)) {
    go({...state, ply});
  }
}

function flip() {
  location.replace(linkTo({...currentState(), flip: 'flip' in currentState() ? undefined : 1}));
}

async function findQuery() {
  const typed = byId('query').value.trim();
  const text = typed.length > QUERY_LENGTH_MAX ? typed.replace(/\{[^}]*\}/g, '') : typed;
  if (byId('explore').hidden && isDuplicates(address())) {
    await (text && ask('position', {q: text, limit: 0}));
    go(text ? {find: text} : {page: 1});
  } else {
    go(withLine(address(), await askLine(text)));
  }
  byId('query').blur();
}

async function playTyped() {
  const line = await askLine(shown.board.fen, byId('move').value);
  byId('move').value = '';
  go(afterMoves(line.slice(1)));
}

function applyFilter() {
  const fields = byId('filter').elements;
  go({...currentState(), ...Object.fromEntries(FILTER_FIELDS.map(name => [name, fields[name].value.trim()]))});
}

const BUTTONS = {
  first: ['Home', () => step(-Infinity)],
  back: ['ArrowLeft', () => step(-1)],
  forward: ['ArrowRight', () => step(1)],
  last: ['End', () => step(Infinity)],
  flip: ['f', flip],
};
const FORMS = {
  search: findQuery,
  play: playTyped,
  filter: applyFilter,
  pager: () => go({page: byId('pager').elements.page.value}),
};

for (const [id, [key, act]] of Object.entries(BUTTONS)) {
  byId(id).addEventListener('click', act);
  document.addEventListener('keydown', event => {
    const isIdle = event.target === byId('move') && !event.target.value && key.length > 1;
    if (event.key.toLowerCase() === key.toLowerCase() && !byId('explore').hidden &&
        (isIdle || !event.target.matches('input, select')) && !event.altKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      act();
    }
  });
}
for (const [id, act] of Object.entries(FORMS)) {
  byId(id).addEventListener('submit', async event => {
    event.preventDefault();
    try {
      await act();
    } catch (error) {
      showError(error.message);
    }
  });
}
byId('filter').addEventListener('change', event => event.target.matches('select') && applyFilter());
byId('clear').addEventListener('click', () => {
  byId('filter').reset();
  applyFilter();
});
byId('promotion').addEventListener('pointerdown', event => event.target.matches('button') || showPromotions([]));
[byId('query'), byId('move')].forEach(field => field.autocapitalize = 'off');
watchBoard(byId('board'), () => 'flip' in shown.state, touch);
fetch('pieces.svg').then(response => response.text()).then(pieces => {
  document.body.insertAdjacentHTML('beforeend', pieces);
  window.addEventListener('hashchange', render);
  render();
});
