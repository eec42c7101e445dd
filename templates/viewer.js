// Replays one game: its players, board, moves and charts.

let isFlipped = false;

/** @param {Node|string} content @param {() => void} act @param {Object} attributes @returns {Element} */
function button(content, act, attributes = {}) {
  const node = element("button", attributes, content);
  node.addEventListener("click", act);
  return node;
}

const drawMove = (/** @type {Object} */ game, /** @type {Object} */ frame) => (isCards(game) ? drawCard(frame.move) : element("span", {}, frame.move));
const numbered = (/** @type {Object} */ game, /** @type {Object} */ frame) => `${frame.n ?? ""} ${drawMove(game, frame).textContent}`.trim();
const givenAway = (/** @type {Object} */ frame) => `gave away ${frame.lost} ${unitFor(frame.lost, "tricks")}`;
const moverOf = (/** @type {Object} */ game, /** @type {Object} */ frame) => (isCards(game) ? seatOfCard(game, frame) : about.sides[frame.side]);

/** @param {Object} game @param {number} ply @returns {(Element|string)[]} */
function describeMove(game, ply) {
  const frame = game.frames[ply];
  if (!frame?.move) return game.frames.length > 1 ? ["The start."] : [];
  const mover = moverOf(game, frame);
  const mate = (moves) => (about.headToHead ? `${about.sides[moves > 0 ? 0 : 1]} wins` : `${mover} ${moves > 0 ? "wins" : "loses"}`);
  const figures = [
    `by ${mover}`,
    ply <= game.opening && "from the book",
    "lost" in frame && givenAway(frame),
    "score" in frame && `${signed(frame.score)} for ${about.headToHead ? about.sides[0] : mover}`,
    "mate" in frame && `${mate(frame.mate)} in ${Math.abs(frame.mate)}`,
    "winrate" in frame && `${(100 * frame.winrate).toFixed(1)}% to win`,
    "depth" in frame && `depth ${frame.depth}`,
    "nodes" in frame && `${frame.nodes.toLocaleString("en")} ${unitFor(frame.nodes, "nodes")}`,
    frame.us > 0 && durationText(frame.us),
  ];
  const move = element("b", {}, frame.n ? `${frame.n} ` : "", drawMove(game, frame));
  return [move, " ", figures.filter(Boolean).join(", "), element("span", { id: "variation" }, frame.pv ?? "")];
}

/** @param {Object} game @param {(ply: number) => void} goTo @returns {Element} a column for each seat, and a row for each round or trick */
function drawMoves(game, goTo) {
  const seats = isCards(game) ? WRITTEN_SEATS : about.sides;
  const swings = game.charts[0]?.swings ?? [];
  const rows = [];
  let previous = Infinity;
  for (const [ply, frame] of [...game.frames.entries()].slice(1)) {
    const column = isCards(game) ? seats.indexOf(seatOfCard(game, frame)) : frame.side;
    const beginsRow = isCards(game) ? frame.n !== game.frames[ply - 1].n : column <= previous;
    if (beginsRow) rows.push(Array(seats.length + 1).fill(""));
    previous = column;
    const isMistake = "lost" in frame || swings.some((swing) => swing.ply === ply);
    const classes = [isMistake && "mistake", ply <= game.opening && "book", isCards(game) && beginsRow && "lead"];
    const move = button(drawMove(game, frame), () => goTo(ply), { class: classes.filter(Boolean).join(" "), "data-ply": ply, tabindex: -1 });
    if ("lost" in frame) move.title = givenAway(frame);
    if (seats.length <= 2) move.append(element("small", {}, scoreOf(frame)));
    rows.at(-1)[0] ||= frame.n?.replace(/\.+$/, "") ?? "";
    rows.at(-1)[column + 1] = move;
  }
  const table = drawTable(["", ...seats], rows);
  table.style.minWidth = `${3.5 * (seats.length + 1)}rem`;
  return table;
}

/** @param {Object} game @param {(ply: number) => void} goTo @returns {Element[]} */
function drawSwings(game, goTo) {
  const draw = ({ ply, before, after }) => {
    const move = button(element("b", {}, `${numbered(game, game.frames[ply])}?`), () => goTo(ply));
    move.append(` ${scoreOf(before)} → ${scoreOf(after)}`);
    return move;
  };
  const swings = game.charts[0]?.swings.map(draw) ?? [];
  return swings.length ? [element("span", { class: "quiet" }, "Largest swings"), ...swings] : [];
}

/** @param {Object} game @param {Object[]} pair @param {(id: string) => void} open @returns {Element[]} both games of a duplicate pair */
function compareTables(game, pair, open) {
  if (game.lead === null && !isCards(game)) return [];
  const rows = pair.map((table) => {
    const ending = isCards(table) ? drawCall(table.frames.at(-1).picture.caption) : table.reason;
    const score = table.margin === null ? table.termination : signed(table.margin);
    return [table === game ? element("b", {}, "This table") : button("Other table", () => open(idOf(table))), ...table.players, ending, score];
  });
  const table = drawTable(["", ...about.sides, "result", about.units.margin ?? "margin"], rows);
  const leader = game.players[game.results[0] > 0.5 ? 0 : 1];
  const lead = game.lead ? ` by ${Math.abs(game.lead)} ${unitFor(game.lead, about.units.lead ?? "")}` : "";
  const verdict = game.results[0] === 0.5 ? "The pair is drawn." : `${leader} wins the pair${lead}.`;
  return [element("p", { id: "pair-result" }, verdict), element("div", { class: "scroll" }, table)];
}

/** @param {Object} game @param {number} side @param {number} ply @returns {Element} a player with its last score, its clock, and its points */
function drawSeat(game, side, ply) {
  const own = (frames) => frames.filter((frame) => frame.side === side);
  const played = own(game.frames.slice(1, ply + 1));
  const seat = element("div", { class: game.frames[ply + 1]?.side === side ? "seat to-move" : "seat" });
  seat.append(element("i", { style: `background:${sideColour(side)}` }), element("b", {}, game.players[side]), element("span", { class: "side" }, about.sides[side]));
  seat.append(element("span", { class: "score" }, played.map(scoreOf).findLast(Boolean) ?? ""));
  if (own(game.frames).some((frame) => "clock" in frame)) {
    seat.append(element("span", { class: "clock", title: "Time left" }, clockText(played.at(-1)?.clock ?? game.clocks[side])));
  } else if (own(game.frames).some((frame) => "us" in frame)) {
    seat.append(element("span", { class: "used" }, `${durationText(played.reduce((sum, frame) => sum + (frame.us ?? 0), 0))} used`));
  }
  const points = game.points[side];
  if (points !== null) seat.append(element("span", { class: "points" }, `${points} ${unitFor(points, "points")}`));
  return seat;
}

/** @param {Object} game @param {Object[]} pair @param {{goTo: Function, open: Function}} actions */
function showGame(game, pair, { goTo, open }) {
  game.charts = chartsOf(game);
  const hasMoves = game.frames.length > 1;
  const cut = game.cut && `only the first ${Math.max(0, game.frames.length - 1)} moves are shown`;
  byId("outcome").replaceChildren(element("b", {}, resultOf(game)), " ", joined([marginOf(game), game.reason, nameOf(idOf(game)), cut]));
  byId("viewer").classList.toggle("no-moves", !hasMoves);
  byId("viewer").classList.toggle("has-variations", game.frames.some((frame) => frame.pv));
  byId("ply").max = Math.max(0, game.frames.length - 1);
  byId("flip").hidden = game.frames[0]?.picture?.kind !== "grid";
  byId("moves").replaceChildren(drawMoves(game, goTo));
  byId("swings").replaceChildren(...drawSwings(game, goTo));
  byId("tables").replaceChildren(...compareTables(game, pair, open));
  byId("auction").replaceChildren(...(isCards(game) ? drawAuction(positionAt(game.frames, 0)) : []));
  byId("copy-record").textContent = `Copy ${about.format?.toUpperCase() ?? "game"}`;
}

/** @param {Object} game @param {number} ply @param {(ply: number) => void} goTo */
function showMove(game, ply, goTo) {
  const picture = pictureAt(game.frames, ply);
  const dead = ply === game.frames.length - 1 ? game.dead ?? [] : [];
  const draw = {
    grid: () => drawGrid(picture, { moved: picture.moved, dead, isFlipped }),
    cards: () => drawCards(picture),
    text: () => element("pre", { class: "picture" }, picture.text),
  };
  byId("board").replaceChildren(draw[picture.kind]?.() ?? "");
  byId("caption").replaceChildren(picture.kind === "cards" ? drawCall(picture.caption) : picture.caption ?? "");
  const seats = game.players.map((_, side) => drawSeat(game, side, ply));
  // Two players face each other across a board. Any others are listed above it.
  const near = picture.kind === "grid" ? seats.splice(isFlipped ? 1 : 0, 1) : [];
  byId("far").replaceChildren(...seats);
  byId("near").replaceChildren(...near);
  byId("ply").value = ply;
  byId("evaluation").replaceChildren(...game.charts.map((chart) => drawChart(chart, game, ply, goTo)));
  byId("figures").replaceChildren(...describeMove(game, ply));
  const moves = byId("moves");
  moves.querySelector(".current")?.classList.remove("current");
  const current = moves.querySelector(`[data-ply="${ply}"]`);
  current?.classList.add("current");
  moves.scrollTop = (current?.parentElement.offsetTop ?? 0) - moves.clientHeight / 2;
}
