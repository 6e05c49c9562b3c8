/* The page's one state, from which all is drawn. It lives in the address, so bookmarks and the
 * browser's buttons work:
 *
 *   start, moves   a line of play: its first FEN, unless that is the usual one, and its moves in UCI
 *   ply            the place in that line, unless it is the end
 *   game           the stored game that the line is, if any
 *   flip           Black is at the bottom
 *   FILTER_FIELDS  which games count
 *   picked         the one spelling of the player's name that counts
 *   page or find   the duplicates are shown instead
 *
 * An address with `q`, or with a `game` and no moves, is first turned into such a line. */
/* exported stateIn, address, linkTo, isDuplicates, movesOf, plyOf, withLine */
/* exported FILTER_FIELDS, filterIn, filterOf, describeFilter */
'use strict';

const USUAL_START = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1';
const FILTER_FIELDS = ['player', 'colour', 'from', 'to', 'rating', 'speed'];
/* Lichess's bounds, in the seconds that a player has for 40 moves. */
const SPEEDS = new Map([
  ['bullet', 'seconds < 180'],
  ['blitz', 'seconds >= 180 and seconds < 480'],
  ['rapid', 'seconds >= 480 and seconds < 1500'],
  ['classical', 'seconds >= 1500'],
]);

const stateIn = hash => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const address = () => stateIn(location.hash);
const filterIn = state => Object.fromEntries([...FILTER_FIELDS, 'picked'].map(name => [name, state[name]]));
const linkTo = state =>
  `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value !== undefined && value !== ''))}`;
const isDuplicates = state => 'page' in state || 'find' in state;
const movesOf = state => (state.moves || '').split(' ').filter(Boolean);

function plyOf(state) {
  const last = movesOf(state).length;
  return 'ply' in state ? Math.max(0, Math.min(parseInt(state.ply) || 0, last)) : last;
}

/* The state at the end of another line, as the server gives one. The filter and the board's side stay. */
function withLine(state, line) {
  return {
    start: line[0].fen === USUAL_START ? undefined : line[0].fen,
    moves: line.slice(1).map(move => move.uci).join(' '),
    flip: state.flip,
    ...filterIn(state),
  };
}

/* Each part of the filter: as a term of --where, and in words. */
function filterParts(state) {
  const [from, to, rating] = [state.from, state.to, state.rating].map(text => parseInt(text));
  const side = ['white', 'black'].includes(state.colour) && state.colour;
  const name = (state.player || '').replace(/"/g, ' ').trim();
  const quote = ['"', '\''].find(mark => state.picked && !state.picked.includes(mark));
  const term = quote ?
    `(${(side ? [side] : ['white', 'black']).map(tag => `field("${tag}") = ${quote}${state.picked}${quote}`)
      .join(' or ')})` : `${side ? `${side}_` : ''}player("${name}")`;
  return [
    name && [term, (quote ? state.picked : name) + (side ? ` as ${side}` : '')],
    from > 0 && [`year >= ${from}`, `from ${from}`],
    to > 0 && [`year <= ${to}`, `to ${to}`],
    rating > 0 && [`elo >= ${rating}`, `rated ${rating} or more`],
    SPEEDS.has(state.speed) && [SPEEDS.get(state.speed), state.speed],
  ].filter(Boolean);
}

const filterOf = state => filterParts(state).map(([term]) => term).join(' and ');
const describeFilter = state => filterParts(state).map(([, words]) => words).join(', ');
