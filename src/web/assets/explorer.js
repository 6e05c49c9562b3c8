/* Turns what the user does into new states, and shows each state that the address takes. */
/* global stateIn, address, linkTo, isDuplicates, movesOf, plyOf, withLine, FILTER_FIELDS, filterIn, watchBoard */
/* global ask, askLine, askTypedLine, loadExplorer, loadDuplicates, byId, fill, keepingFocus */
/* global showError, showBoard, showPromotions, showExplorer, showDuplicates, showNames, showRecent */
'use strict';

const QUERY_LENGTH_MAX = 6000;
const RECENT_UNASKED_MAX = 20000;
let shown = null; // what the explorer was last drawn from
let chosen = null; // the square whose piece is picked up
let renderings = 0;
let formFilter = null; // the filter that the form last gave or was given
let names = {}; // the last answer of api/players, with the text that it is for

/* The filter is the address's, which may be ahead of what is shown. */
function go(wanted, filter = filterIn(address())) {
  const state = {...wanted, ...filter};
  if (linkTo(state) === (location.hash || '#')) {
    render();
  } else {
    location.assign(linkTo(state));
  }
}

/* The form changes only with the filter, so that no answer wipes what is being typed. */
function adoptFilter() {
  const filter = filterIn(address());
  if (linkTo(filter) !== formFilter) {
    FILTER_FIELDS.forEach(name => byId('filter').elements[name].value = filter[name] || '');
  }
  formFilter = linkTo(filter);
  for (const link of document.querySelectorAll('a[href^="#"]:not(#names a)')) {
    link.href = linkTo({...stateIn(link.hash), ...filter});
  }
}

/* These read many games, so the position does not wait for them. */
async function addNames(view) {
  const name = view.where && view.state.player;
  if (name && names.name !== name) {
    fill(byId('names'));
    names = {name, answer: ask('players', {name}).catch(() => (names = {players: []}))};
  }
  const {players} = name ? await names.answer : {};
  if (view === shown) {
    keepingFocus(() => showNames(view, players));
  }
}

async function addRecent(view, isAsked) {
  const {position, about, where} = view;
  const isQuick = position.count <= Math.min(RECENT_UNASKED_MAX, about.places || Infinity);
  const answer = position.top_games.length > 0 && (isAsked || isQuick) &&
    await ask('recent', {q: position.id, where}).catch(error => showError(error.message));
  if (view === shown) {
    keepingFocus(() => showRecent(view, answer?.games, () => addRecent(view, true)));
  }
}

function show(view, tab) {
  for (const each of ['explore', 'duplicates']) {
    byId(each).hidden = each !== tab;
    byId(`${each}-tab`).ariaCurrent = each === tab ? 'page' : null;
  }
  byId('about').textContent = `${view.about.path}: ${view.about.positions.toLocaleString('en')} positions`;
  if (tab === 'duplicates') {
    showDuplicates(view);
    scrollTo(0, 0);
    return;
  }
  const isElsewhere = shown && (shown.board.fen !== view.board.fen || shown.state.game !== view.state.game);
  [shown, chosen] = [view, null];
  byId('explore-tab').href = linkTo(view.state);
  showExplorer(view, move => afterMoves([move]));
  addNames(view);
  addRecent(view, false);
  if (isElsewhere) {
    scrollBy(0, Math.min(0, byId('explore').getBoundingClientRect().top));
    byId('table').scrollIntoView({block: 'nearest'});
  }
}

/* Where an address cannot be shown, the page stays as it is, or starts from the beginning. */
async function render() {
  const [state, rendering] = [address(), ++renderings];
  const [tab, load] = isDuplicates(state) ? ['duplicates', loadDuplicates] : ['explore', loadExplorer];
  adoptFilter();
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
    keepingFocus(() => show(view, tab));
    adoptFilter();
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
  const own = typed.match(/^(?:(?:https?:\/\/)?(?:127\.0\.0\.1|localhost)(?::\d+)?\/?|(?=#))(#.*)?$/);
  if (own) {
    go(stateIn(own[1] || ''), {});
  } else if (byId('explore').hidden && isDuplicates(address())) {
    await (text && ask('position', {q: text, limit: 0}));
    go(text ? {find: text} : {page: 1});
  } else {
    go(withLine(address(), await askTypedLine(text, askLine)));
  }
  byId('query').blur();
}

async function playTyped() {
  const line = await askTypedLine(byId('move').value, moves => askLine(shown.board.fen, moves));
  byId('move').value = '';
  go(afterMoves(line.slice(1)));
}

function applyFilter() {
  const fields = byId('filter').elements;
  const filter = Object.fromEntries(FILTER_FIELDS.map(name => [name, fields[name].value.trim()]));
  filter.picked = filter.player === address().player ? address().picked : undefined;
  formFilter = linkTo(filter);
  go(currentState(), filter);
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
  pager: form => go({page: form.elements.page.value}),
  'pager-below': form => go({page: form.elements.page.value}),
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
      await act(byId(id));
    } catch (error) {
      showError(error.message, id === 'play' ? id : 'search');
    }
  });
}
byId('filter').addEventListener('change', event => event.target.matches('select') && applyFilter());
byId('clear').addEventListener('click', () => {
  byId('filter').reset();
  applyFilter();
});
byId('promotion').addEventListener('pointerdown', event => event.target.matches('button') || showPromotions([]));
document.addEventListener('keydown', event => event.key === 'Escape' && showPromotions([]));
/* The second click of a double click would land on the next position's row. */
byId('right').addEventListener('click', event => {
  if (event.detail > 1 && event.target.closest('tbody')) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
[byId('query'), byId('move')].forEach(field => field.autocapitalize = 'off');
watchBoard(byId('board'), () => 'flip' in shown.state, touch);
fetch('pieces.svg').then(response => response.text()).then(pieces => {
  document.body.insertAdjacentHTML('beforeend', pieces);
  window.addEventListener('hashchange', render);
  render();
});
