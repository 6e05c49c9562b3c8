/* Reads a pasted FEN, and tells when two are the same position, by the rules of docs/identity.md.
 * A board is 64 letters from a8 to h1, with a dot for an empty square. */
/* exported readFen, positionNames */
'use strict';

const FEN_PATTERN = new RegExp('((?:[1-8pnbrqk]{1,8}/){7}[1-8pnbrqk]{1,8})/?' +
  '(?: +([wb])\\b(?: +([-a-hkq]+)(?![a-z0-9]))?(?: +(([a-h])([36])|-))?)?', 'i');
const isWhite = letter => letter < 'a';
const swapCase = letter => (isWhite(letter) ? letter.toLowerCase() : letter.toUpperCase());

/* null for text without a FEN. A missing side to move is null too. */
function readFen(text) {
  const spaced = text.replace(/%2F|\\\//gi, '/').replace(/%20|\\[tnr]|\\u00[0a]\w|[_+\s]/g, ' ')
    .replace(/[\u2010-\u2015\u2212]/g, '-');
  const match = spaced.match(FEN_PATTERN);
  const ranks = match ? match[1].replace(/\d/g, count => '.'.repeat(count)).split('/') : [];
  if (!match || ranks.some(rank => rank.length !== 8)) {
    return null;
  }
  return {
    board: [...ranks.join('')],
    white: match[2] ? match[2].toLowerCase() === 'w' : null,
    castling: match[3] || '',
    ep: match[5] ? (8 - match[6]) * 8 + 'abcdefgh'.indexOf(match[5].toLowerCase()) : -1,
    fields: [1, 2, 3, 4].filter(field => match[field]).length,
  };
}

/* The squares of the rooks whose rights the board bears out. */
function castlingRooks({board, castling}, chess960) {
  const byFile = chess960 || /[a-h]/i.test(castling);
  const rooks = new Set();
  for (const letter of castling.replace(/-/g, '')) {
    const [start, king, rook] = isWhite(letter) ? [56, 'K', 'R'] : [0, 'k', 'r'];
    const rank = board.slice(start, start + 8);
    const home = rank.indexOf(king);
    const name = letter.toLowerCase();
    let file = 'abcdefgh'.indexOf(name);
    if (file < 0 && byFile) {
      file = name === 'k' ? rank.lastIndexOf(rook) : rank.indexOf(rook);
      file = (name === 'k') === (file > home) ? file : -1;
    } else if (file < 0 && home === 4) {
      file = name === 'k' ? 7 : 0;
    }
    if (home >= 0 && home === rank.lastIndexOf(king) && rank[file] === rook) {
      rooks.add(start + file);
    }
  }
  return [...rooks];
}

function isAttacked(board, square, byWhite) {
  const along = (down, right, kinds, reach) => {
    for (let step = 1; step <= reach; step++) {
      const [row, file] = [(square >> 3) + down * step, (square & 7) + right * step];
      const letter = row >= 0 && row < 8 && file >= 0 && file < 8 ? board[row * 8 + file] : '-';
      if (letter !== '.') {
        return isWhite(letter) === byWhite && kinds.includes(letter.toLowerCase());
      }
    }
    return false;
  };
  const steps = [-2, -1, 0, 1, 2];
  return steps.some(down => steps.some(right => {
    const size = down * down + right * right;
    return (size === 5 && along(down, right, 'n', 1)) ||
      (size === 1 && (along(down, right, 'rq', 7) || along(down, right, 'k', 1))) ||
      (size === 2 && (along(down, right, 'bq', 7) || along(down, right, down > 0 === byWhite ? 'kp' : 'k', 1)));
  }));
}

function keepsEnPassant({board, white, ep}, mode) {
  const [own, enemy, king, back] = white ? ['P', 'p', 'K', 8] : ['p', 'P', 'k', -8];
  if (mode === 'written' || ep < 0) {
    return ep >= 0;
  }
  if (ep >> 3 !== (white ? 2 : 5) || board[ep + back] !== enemy || board[ep] !== '.' || board[ep - back] !== '.') {
    return false;
  }
  return [ep + back - 1, ep + back + 1].some(from => {
    const after = Object.assign([...board], {[from]: '.', [ep + back]: '.', [ep]: own});
    return from >> 3 === (ep + back) >> 3 && board[from] === own &&
      (mode === 'pseudo' || !after.some((letter, square) => letter === king && isAttacked(after, square, !white)));
  });
}

/* A name for each image of the position under the key options. Equal positions share them. A name
 * has a word for each of a FEN's first four fields. */
function positionNames(fen, options) {
  const ignores = field => options.ignore.includes(field);
  const rooks = ignores('castling') ? [] : castlingRooks(fen, options.chess960 === '1');
  const hasEp = !ignores('ep') && keepsEnPassant(fen, options.ep);
  const images = {none: [0], flip: [0, 56], mirror: [0, 7], all: [0, 56, 7, 63], mover: [fen.white ? 0 : 56]};
  return images[options.symmetry].filter(image => !(image & 7 && rooks.length)).map(image => [
    fen.board.map((_, square) => fen.board[square ^ image]).map(image & 56 ? swapCase : String).join(''),
    ignores('turn') || fen.white !== Boolean(image & 56),
    rooks.map(square => square ^ image).sort(),
    hasEp ? fen.ep ^ image : '',
  ].join(' '));
}
