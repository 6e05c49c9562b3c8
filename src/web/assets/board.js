/* Draws a board with pieces.svg, and turns clicks and drags into pairs of squares. */
/* exported drawBoard, watchBoard */
/* global isWhite, readFen */
'use strict';

const SQUARE = 45;
const KINDS = {k: 'king', q: 'queen', r: 'rook', b: 'bishop', n: 'knight', p: 'pawn'};

function shape(name, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
  return made;
}

/* `marks` has a list of squares for each of the classes last, chosen, marked and target. */
function drawBoard(fen, flipped = false, marks = {}) {
  const corner = square => {
    const [column, row] = [square.charCodeAt(0) - 97, 8 - square[1]];
    return {x: (flipped ? 7 - column : column) * SQUARE, y: (flipped ? 7 - row : row) * SQUARE};
  };
  const pieces = readFen(fen).board
    .map((letter, at) => ({letter, kind: letter.toLowerCase(), square: 'abcdefgh'[at & 7] + (8 - (at >> 3))}))
    .filter(piece => piece.letter !== '.');
  const names = white => Object.keys(KINDS).flatMap(kind => pieces.filter(piece => piece.kind === kind))
    .filter(piece => isWhite(piece.letter) === white).map(piece => `${KINDS[piece.kind]} ${piece.square}`).join(', ');
  const label = `Chess board. White: ${names(true)}. Black: ${names(false)}.`;
  const board = shape('svg', {class: 'board', viewBox: '0 0 360 360', role: 'img', 'aria-label': label});
  const squares = document.getElementById('squares').cloneNode(true);
  squares.removeAttribute('id');
  for (const text of flipped ? squares.querySelectorAll('text') : []) {
    text.textContent = [...text.textContent].reverse().join('');
  }
  board.append(squares);
  for (const kind of ['last', 'chosen', 'marked']) {
    board.append(...(marks[kind] || []).map(square =>
      shape('rect', {class: kind, width: SQUARE, height: SQUARE, ...corner(square)})));
  }
  board.append(...pieces.map(piece =>
    shape('use', {href: `#${piece.kind}`, class: 'bw'[+isWhite(piece.letter)], ...corner(piece.square)})));
  board.append(...(marks.target || []).map(corner).map(({x, y}) =>
    shape('circle', {class: 'target', r: 7, cx: x + SQUARE / 2, cy: y + SQUARE / 2})));
  return board;
}

/* Calls `touch` with the square that is pressed, and with the one that a drag ends on, or null beside the board. */
function watchBoard(holder, isFlipped, touch) {
  const squareAt = event => {
    const box = holder.getBoundingClientRect();
    const [column, row] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]
      .map(share => Math.floor(8 * (isFlipped() ? 1 - share : share)));
    return [column, row].every(each => each >= 0 && each < 8) ? 'abcdefgh'[column] + (8 - row) : null;
  };
  let pressed = null;
  holder.addEventListener('pointerdown', event => {
    holder.setPointerCapture(event.pointerId);
    touch(pressed = squareAt(event));
  });
  holder.addEventListener('pointerup', event => {
    if (pressed && squareAt(event) !== pressed) {
      touch(squareAt(event));
    }
    pressed = null;
  });
}
