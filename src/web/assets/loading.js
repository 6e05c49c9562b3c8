/* Fetches what a state needs. A loader gives a view, or a state to go to in its place. */
/* exported askTypedLine, loadExplorer, loadDuplicates */
/* global linkTo, movesOf, plyOf, withLine, filterIn, filterOf, byId */
'use strict';

const PATIENCE_MS = 400;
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

/* People type nf3 and o-o. A b is a pawn wherever that gives a line, and a FEN keeps its letters. */
async function askTypedLine(text, askFor) {
  const raised = pieces => () =>
    askFor(text.replace(new RegExp(`\\b[${pieces}](?=x?[a-h1-8]x?[a-h1-8])|\\bo\\b|=\\w`, 'g'),
      letter => letter.toUpperCase()));
  return askFor(text).catch(error =>
    (/[/[]/.test(text) ? Promise.reject(error) : raised('nrqk')().catch(raised('nrqkb')).catch(() => {
      throw error;
    })));
}

async function askAbout() {
  const about = await ask('index');
  return {...about, noFilter: !about.has_games && 'This index stores no games.'};
}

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
    /* Only the name is free text, so only that can be a mistake in the expression. */
    const isMistake = error.message.startsWith('--where, column');
    view.error = `The filter is not applied: ${isMistake ? `“${state.player}” names no player.` : error.message}`;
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
  return String(page) === state.page ? {about, listing, page} : {instead: {page, ...filterIn(state)}};
}
