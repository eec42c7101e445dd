// Draws a picture of a position. Text always goes in as text, never as markup.
"use strict";

const SVG_TAGS = new Set(["svg", "rect", "circle", "path", "text", "polyline"]);
const CHESS_GLYPHS = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\uFE0E" };
const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const COMPASS = ["north", "east", "south", "west"];
const CELL = 40;
const MARGIN = 22;

/** @param {string} tag @param {Object} attributes @param {...(Node|string)} children @returns {Element} */
function element(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {string} text @param {number} x @param {number} y @param {Object} style @returns {Element} */
function centred(text, x, y, style) {
  return element("text", { x, y, "text-anchor": "middle", "dominant-baseline": "central", ...style }, text);
}

/** @param {string} style @param {number} column @param {number} row @param {Object} grid @returns {Element[]} */
function drawSquare(style, column, row, grid) {
  const [x, y] = [MARGIN + column * CELL, row * CELL];
  const square = (fill, stroke) => element("rect", { x, y, width: CELL, height: CELL, fill, stroke });
  if (style === "discs") return [square("#2a7f52", "#185637")];
  if (style === "chess") return [square((column + row) % 2 ? "#b08a64" : "#ecd9b6", "none")];
  if (style !== "stones") return [square("var(--page)", "var(--quiet)")];
  const reach = (index, count) => [index > 0 ? 0 : CELL / 2, index < count - 1 ? CELL : CELL / 2];
  const [[left, right], [top, bottom]] = [reach(column, grid.columns.length), reach(row, grid.rows.length)];
  const d = `M${x + left} ${y + CELL / 2}H${x + right}M${x + CELL / 2} ${y + top}V${y + bottom}`;
  return [element("path", { d, stroke: "#54401c" })];
}

/** @param {string} style @param {{side: string, symbol: string}} piece @param {number} x @param {number} y @returns {Element} */
function drawPiece(style, piece, x, y) {
  const first = piece.side === "first";
  if (style === "chess") {
    const look = { fill: first ? "#fff" : "#16181c", stroke: "#16181c", "stroke-width": first ? 1.6 : 0, "paint-order": "stroke" };
    return centred(CHESS_GLYPHS[piece.symbol.toLowerCase()] ?? piece.symbol, x, y, { class: "piece", "font-size": 34, ...look });
  }
  if (style === "discs" || style === "stones") {
    const r = style === "discs" ? 16.5 : 19;
    return element("circle", { class: "piece", cx: x, cy: y, r, fill: first ? "#16181c" : "#f7f7f2", stroke: "#0006" });
  }
  return centred(piece.symbol, x, y, { class: "piece", "font-size": 26, "font-weight": 600, fill: first ? "var(--first)" : "var(--second)" });
}

/** @param {Object} grid @param {number[]} marked the cells that the last move filled @returns {Element} */
function drawGrid(grid, marked) {
  const [width, height] = [grid.columns.length * CELL, grid.rows.length * CELL];
  const svg = element("svg", { viewBox: `0 -1 ${width + MARGIN + 1} ${height + MARGIN}`, role: "img" });
  if (grid.style === "stones") svg.append(element("rect", { x: MARGIN, y: 0, width, height, fill: "#dcb35c" }));
  const label = { fill: "var(--quiet)", "font-size": Math.min(18, 5 + width / 48) };
  grid.columns.forEach((text, column) => svg.append(centred(text, MARGIN + (column + 0.5) * CELL, height + MARGIN / 2, label)));
  grid.rows.forEach((text, row) => svg.append(centred(text, MARGIN / 2, (row + 0.5) * CELL, label)));
  grid.cells.forEach((piece, cell) => {
    const [column, row] = [cell % grid.columns.length, Math.floor(cell / grid.columns.length)];
    const [x, y] = [MARGIN + (column + 0.5) * CELL, (row + 0.5) * CELL];
    svg.append(...drawSquare(grid.style, column, row, grid));
    if (piece) svg.append(drawPiece(grid.style, piece, x, y));
    if (!marked.includes(cell)) return;
    const round = grid.style === "discs" || grid.style === "stones";
    svg.append(round
      ? element("circle", { cx: x, cy: y, r: 4.5, fill: "#e5484d" })
      : element("rect", { x: x - 18.5, y: y - 18.5, width: 37, height: 37, fill: "none", stroke: "#e5484d", "stroke-width": 1.5 }));
  });
  return svg;
}

/** @param {Object} table four hands and a trick @returns {Element} */
function drawCards(table) {
  const colour = (suit) => ("HD".includes(suit) ? "red" : "");
  const hands = table.hands.map((cards, seat) => {
    const suits = Object.entries(SUITS).map(([suit, glyph]) => {
      const ranks = cards.filter((card) => card[0] === suit).map((card) => card.slice(1)).join("");
      return element("div", {}, element("span", { class: colour(suit) }, glyph), ` ${ranks || "–"}`);
    });
    return element("div", { class: "hand", style: `grid-area:${COMPASS[seat]}` }, element("div", { class: "quiet" }, table.labels[seat]), ...suits);
  });
  const played = table.trick.flatMap((card, seat) => card
    ? [element("span", { class: colour(card[0]), style: `grid-area:${COMPASS[seat]}` }, SUITS[card[0]] + card.slice(1))]
    : []);
  return element("div", { class: "cards" }, ...hands, element("div", { class: "trick" }, ...played));
}

/** @param {Object[]} frames @param {number} ply @returns {{drawing: (Element|string), caption: string}} */
function drawFrame(frames, ply) {
  const text = frames.slice(0, ply + 1).findLast((frame) => "text" in frame)?.text;
  if (text !== undefined) return { drawing: element("pre", { class: "picture" }, text), caption: "" };
  let picture = {};
  let marked = [];
  for (const frame of frames.slice(0, ply + 1)) {
    if (frame.picture) {
      picture = { ...frame.picture, cells: [...(frame.picture.cells ?? [])] };
      continue;
    }
    const filled = frame.changes.filter(([, piece]) => piece).map(([cell]) => cell);
    marked = filled.filter((cell) => picture.style !== "discs" || !picture.cells[cell]);
    for (const [cell, piece] of frame.changes) picture.cells[cell] = piece && { side: ["first", "second"][piece[0]], symbol: piece[1] };
    picture.caption = frame.caption;
  }
  const drawing = { grid: () => drawGrid(picture, marked), cards: () => drawCards(picture) }[picture.kind];
  return { drawing: drawing?.() ?? "", caption: picture.caption ?? "" };
}

/** @param {string[]} headings @param {(Node|string)[][]} rows @returns {Element} */
function drawTable(headings, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

/** @param {string} position `DEAL; DEALER VULNERABILITY; CALLS; CONTRACT DECLARER` @returns {Element[]} */
function drawAuction(position) {
  const [, board, calls, final] = position.split(";").map((part) => part.split(" ").filter(Boolean));
  if (final?.length !== 2) return [];
  const seats = ["West", "North", "East", "South"];
  const place = (letter) => seats.findIndex((seat) => seat[0] === letter);
  const written = (call) => call.replace(/(?<=^\d)[SHDC]/, (suit) => SUITS[suit]);
  const facts = element("p", {}, `Contract ${written(final[0])} by ${seats[place(final[1])]}. Dealer ${seats[place(board[0])]}, vulnerable: ${board[1]}.`);
  if (calls.length === 0) return [facts, element("p", { class: "quiet" }, "The auction is not known.")];
  const cells = [...Array(Math.max(0, place(board[0]))).fill(""), ...calls.map(written)];
  const rounds = Array.from({ length: Math.ceil(cells.length / 4) }, (_, round) => cells.slice(4 * round, 4 * round + 4));
  return [facts, drawTable(seats, rounds)];
}
