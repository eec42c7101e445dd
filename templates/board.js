// Draws a board.

const CELL = 40;
const MARGIN = 18;
/** Each piece's outline and the lines within it, in a cell. */
const CHESS_PIECES = {
  p: ["M20 8.5a4.3 4.3 0 0 0-2.9 7.5c-1.6.8-2.6 2-2.6 3.5h3c0 5-2.5 8-6 11V35h17v-4.5c-3.5-3-6-6-6-11h3c0-1.5-1-2.7-2.6-3.5A4.3 4.3 0 0 0 20 8.5z", ""],
  n: ["M12 35h20c.5-13-1.5-24-12-26l-1.5-4-2.5 4.3c-3 2-4 5.5-9 12.2l1 3.5 3.5.5 3-3c2.5 0 4.5-1 5.5-2.5.5 6-8 7.5-8 15z", "M15.8 14.2l.4-.7M13.5 31H31"],
  b: ["M20 9c-4.5 3.5-7.5 7.5-7.5 11.5 0 2.5 1.3 4.2 3 5.5l-1 5H10v4h20v-4h-4.5l-1-5c1.7-1.3 3-3 3-5.5 0-4-3-8-7.5-11.5a2.2 2.2 0 1 0-.01 0z", "M20 15.5v6M17 18.5h6M16 26h8M15 31h10"],
  r: ["M10 7h4.5v3h3.3V7h4.4v3h3.3V7H30v7l-3.5 3v10l3.5 4v4H10v-4l3.5-4V17L10 14z", "M14 17h12M14 27h12M11 31h18"],
  q: ["M11 35h18v-6l4.5-14a2 2 0 1 0-.5-.2L26.5 22V11a2 2 0 1 0-.5 0L22.5 21 20.2 8.5a2 2 0 1 0-.4 0L17.5 21 14 11a2 2 0 1 0-.5 0v11L7 14.8a2 2 0 1 0-.5.2L11 29z", "M11.5 27.5h17M12 31h16"],
  k: ["M11 35h18v-6c3-4 5.5-6.5 5-10.5-.7-5-8.5-6-12.6-1.7V10H24.5V7.2h-3.1V4h-2.8v3.2h-3.1V10h3.1v6.8C14.5 12.5 6.7 13.5 6 18.5c-.5 4 2 6.5 5 10.5z", "M20 19v8.5M11 27.5h18M12 31h16"],
};

/** @param {string} text @param {number} x @param {number} y @param {Object} style @returns {Element} */
function centred(text, x, y, style) {
  return element("text", { x, y, "text-anchor": "middle", "dominant-baseline": "central", ...style }, text);
}

/** @param {number} size @param {number} column @param {number} row @returns {boolean} whether a Go board has a dot there */
function isStarPoint(size, column, row) {
  const edge = size < 13 ? 2 : 3;
  const kinds = [column, row].map((line) => (2 * line === size - 1 ? "middle" : size > 6 && [edge, size - 1 - edge].includes(line) && "corner"));
  return kinds.every(Boolean) && (kinds[0] === kinds[1] || size >= 15);
}

/** @param {Object} grid @param {number} column @param {number} row as it is seen @returns {Element[]} an empty cell, drawn at the origin */
function drawSquare(grid, column, row) {
  const square = (look) => element("rect", { width: CELL, height: CELL, class: look });
  if (grid.style === "chess") return [square((column + row) % 2 ? "dark" : "light")];
  if (grid.style !== "stones") return [square("square")];
  const size = grid.columns.length;
  const [from, to] = [(line) => (line > 0 ? 0 : CELL / 2), (line) => (line < size - 1 ? CELL : CELL / 2)];
  const lines = element("path", { class: "lines", d: `M${from(column)} ${CELL / 2}H${to(column)}M${CELL / 2} ${from(row)}V${to(row)}` });
  return isStarPoint(size, column, row) ? [lines, element("circle", { class: "star", cx: CELL / 2, cy: CELL / 2, r: 4 })] : [lines];
}

/** @param {string} style @param {{side: string, symbol: string}} piece @returns {Element} */
function drawPiece(style, { side, symbol }) {
  const look = { class: `piece ${side}` };
  if (style === "discs" || style === "stones") return element("circle", { ...look, cx: CELL / 2, cy: CELL / 2, r: style === "discs" ? 16.5 : 19 });
  const paths = style === "chess" && CHESS_PIECES[symbol.toLowerCase()];
  return paths ? element("g", look, ...paths.map((d) => element("path", { d }))) : centred(symbol, CELL / 2, CELL / 2, look);
}

/** @param {Object} grid @param {{moved: number[], dead: string[], isFlipped: boolean}} marks `moved` are the cells of the last move @returns {Element} */
function drawGrid(grid, { moved, dead, isFlipped }) {
  const [width, height] = [grid.columns.length * CELL, grid.rows.length * CELL];
  const seen = (index, lines) => (isFlipped ? lines.length - 1 - index : index);
  const label = { class: "coordinate", "font-size": width / 32 };
  const margin = (MARGIN * width) / 400;
  const svg = element("svg", { class: grid.style, viewBox: `${-margin} -1 ${width + margin + 1} ${height + margin + 1}`, role: "img", "aria-label": grid.caption });
  svg.append(element("rect", { class: "ground", width, height }));
  grid.columns.forEach((text, column) => svg.append(centred(text, (seen(column, grid.columns) + 0.5) * CELL, height + 0.55 * margin, label)));
  grid.rows.forEach((text, row) => svg.append(centred(text, -0.55 * margin, (seen(row, grid.rows) + 0.5) * CELL, label)));
  const isRound = grid.style === "discs" || grid.style === "stones";
  grid.cells.forEach((piece, index) => {
    const [column, row] = [index % grid.columns.length, Math.floor(index / grid.columns.length)];
    const [x, y] = [seen(column, grid.columns), seen(row, grid.rows)];
    const name = grid.columns[column] + grid.rows[row];
    const cell = element("g", { "data-cell": name, transform: `translate(${x * CELL} ${y * CELL})` }, ...drawSquare(grid, x, y));
    if (moved.includes(index) && !isRound) cell.append(element("rect", { class: "moved", width: CELL, height: CELL }));
    if (piece) cell.append(drawPiece(grid.style, piece));
    if (moved.includes(index) && isRound) cell.append(element("circle", { class: "moved", cx: CELL / 2, cy: CELL / 2, r: 5 }));
    if (dead.includes(name)) cell.append(element("path", { class: "dead", d: "M13 13l14 14m0-14L13 27" }));
    svg.append(cell);
  });
  return svg;
}

/** @param {Object[]} frames @param {number} ply @returns {Object} the picture after so many moves, with the cells that the last one `moved` */
function pictureAt(frames, ply) {
  let picture = {};
  for (const frame of frames.slice(0, ply + 1)) {
    if ("text" in frame) {
      picture = { kind: "text", text: frame.text };
    } else if (frame.picture) {
      picture = { ...frame.picture, cells: [...(frame.picture.cells ?? [])], moved: [] };
    } else {
      // A chess move has two squares. Elsewhere the move is the new piece, and not those that it turns or takes.
      const isOfMove = ([cell, piece]) => picture.style === "chess" || (piece && !picture.cells[cell]);
      picture.moved = frame.changes.filter(isOfMove).map(([cell]) => cell);
      for (const [cell, piece] of frame.changes) picture.cells[cell] = piece && { side: ["first", "second"][piece[0]], symbol: piece[1] };
      picture.caption = frame.caption;
    }
  }
  return picture;
}

/** @param {Object[]} frames @param {number} ply @returns {string} in the game's own notation, or as its rules program drew it */
function positionAt(frames, ply) {
  const played = frames.slice(0, ply + 1);
  const letters = [];
  for (const [at, removed, added] of played.flatMap((frame) => frame.edits ?? [])) letters.splice(at, removed, ...added);
  return letters.join("") || (played.findLast((frame) => "text" in frame)?.text ?? "");
}

/** @param {(Node|string)[]} headings @param {(Node|string)[][]} rows @returns {Element} */
function drawTable(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", { class: "unsorted" }, element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells))));
}
