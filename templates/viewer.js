// Replays one game: its board, moves, charts and the texts to copy.

const signed = (/** @type {number} */ figure) => `${figure > 0 ? "+" : ""}${figure}`;
/** Units come in the plural, which a figure of 1 does not take. */
const unitFor = (/** @type {number} */ figure, /** @type {string} */ unit) => (Math.abs(figure) === 1 ? unit.replace(/ies$/, "y").replace(/(?<=x|ch|sh|ss)es$|(?<!s)s$/, "") : unit);
const isCards = (/** @type {Object} */ game) => game.frames[0]?.picture?.kind === "cards";

/** @param {string} text @param {() => void} act @param {Object} attributes @returns {Element} */
function button(text, act, attributes = {}) {
  const node = element("button", attributes, text);
  node.addEventListener("click", act);
  return node;
}

/** @param {Object} game @param {Object} about @returns {string} */
function resultOf(game, about) {
  if (!about.headToHead) return game.points.map((points) => points ?? "–").join(" : ");
  const own = game.margin === null ? "" : `, ${signed(game.margin)} ${unitFor(game.margin, about.units.margin ?? "margin")}`;
  const pair = game.lead === null ? "" : `, pair ${signed(game.lead)} ${unitFor(game.lead, about.units.lead ?? "")}`;
  return `${{ 1: "1–0", 0: "0–1" }[game.score] ?? "½–½"}${own}${pair}`;
}

/** @param {Object[]} frames @param {number} ply @returns {string} in the game's own notation, or as its rules program drew it */
function positionAt(frames, ply) {
  const played = frames.slice(0, ply + 1);
  const letters = [];
  for (const [at, removed, added] of played.flatMap((frame) => frame.edits ?? [])) letters.splice(at, removed, ...added);
  return letters.join("") || (played.findLast((frame) => "text" in frame)?.text ?? "");
}

/** @param {Object} game @param {Object} frame @returns {string} */
function moveText(game, frame) {
  return isCards(game) ? SUITS[frame.move[0]] + frame.move.slice(1) : frame.move;
}

const numbered = (/** @type {Object} */ game, /** @type {Object} */ frame) => `${frame.n ?? ""} ${moveText(game, frame)}`.trim();
const givenAway = (/** @type {Object} */ frame) => `gave away ${frame.lost} ${unitFor(frame.lost, "tricks")}`;

/** @param {Object} game @param {number} ply @param {Object} about @returns {string} */
function describeMove(game, ply, about) {
  const frame = game.frames[ply];
  if (!frame?.move) return "The start.";
  const mover = about.sides[frame.side];
  const mate = (moves) => (about.headToHead ? `${about.sides[moves > 0 ? 0 : 1]} wins` : `${mover} ${moves > 0 ? "wins" : "loses"}`);
  const figures = [
    ply <= game.opening && "from the book",
    "lost" in frame && givenAway(frame),
    "score" in frame && `${signed(frame.score)} for ${about.headToHead ? about.sides[0] : mover}`,
    "mate" in frame && `${mate(frame.mate)} in ${Math.abs(frame.mate)}`,
    "winrate" in frame && `${(100 * frame.winrate).toFixed(1)}% to win`,
    "depth" in frame && `depth ${frame.depth}`,
    "nodes" in frame && `${frame.nodes.toLocaleString("en")} ${unitFor(frame.nodes, "nodes")}`,
    "us" in frame && `${frame.us / 1000} ms`,
    "pv" in frame && `expecting ${frame.pv}`,
  ];
  return [`${numbered(game, frame)} by ${mover}`, ...figures.filter(Boolean)].join(", ");
}

/** @param {Object} game @param {(ply: number) => void} goTo @returns {Element[]} the moves, grouped under their numbers */
function listMoves(game, goTo) {
  const groups = [];
  let number = null;
  game.frames.slice(1).forEach((frame, index) => {
    if (groups.length === 0 || (frame.n && parseInt(frame.n) !== number)) {
      number = parseInt(frame.n);
      groups.push(element("span", {}, element("span", { class: "quiet" }, frame.n ?? "")));
    }
    const look = "lost" in frame ? { class: "lost", title: givenAway(frame) } : { class: index < game.opening ? "book" : "" };
    groups.at(-1).append(button(moveText(game, frame) + ("lost" in frame ? "?" : ""), () => goTo(index + 1), { ...look, tabindex: -1 }));
  });
  return groups;
}

/** @param {Object} game @param {Object[]} pair @param {Object} about @param {(id: string) => void} open @returns {Element[]} both games of a duplicate pair */
function compareTables(game, pair, about, open) {
  if (game.lead === null && !isCards(game)) return [];
  const rows = pair.map((table) => {
    const name = `Table ${table.game + 1}`;
    const ending = isCards(table) ? table.frames.at(-1).picture.caption : table.reason;
    const score = table.margin === null ? table.termination : signed(table.margin);
    return [table === game ? element("b", {}, name) : button(name, () => open(idOf(table))), ...table.players, ending, score];
  });
  const table = drawTable(["", ...about.sides, "result", about.units.margin ?? "margin"], rows);
  const leader = game.players[game.results[0] > 0.5 ? 0 : 1];
  const lead = game.lead ? ` by ${Math.abs(game.lead)} ${unitFor(game.lead, about.units.lead ?? "")}` : "";
  const verdict = game.results[0] === 0.5 ? "The pair is drawn." : `${leader} wins the pair${lead}.`;
  return [element("div", { class: "scroll" }, table), element("p", { id: "pair-result" }, verdict)];
}

/** @param {Object} game @param {Object[]} pair @param {Object} about @param {{goTo: Function, open: Function}} actions */
function showGame(game, pair, about, { goTo, open }) {
  const names = game.players.map((name, side) => element("b", {}, `${name} (${about.sides[side]})`));
  names.forEach((name, side) => { name.style.color = sideColour(side); });
  byId("players").replaceChildren(...names.flatMap((name) => [about.headToHead ? " against " : ", ", name]).slice(1));
  byId("outcome").textContent = `Game ${idOf(game)}, ${resultOf(game, about)}: ${game.reason}`;
  byId("ply").max = Math.max(0, game.frames.length - 1);
  byId("moves").replaceChildren(...listMoves(game, goTo));
  byId("tables").replaceChildren(...compareTables(game, pair, about, open));
  byId("auction").replaceChildren(...(isCards(game) ? drawAuction(positionAt(game.frames, 0)) : []));
  game.charts = chartsOf(game.frames, about);
  const value = (point) => ("mate" in point ? `#${point.mate}` : signed(point.score));
  const swings = game.charts[0]?.swings.map(({ before, after }) =>
    button(`${numbered(game, after)} (${value(before)} → ${value(after)})`, () => goTo(after.ply))) ?? [];
  byId("swings").replaceChildren(...(swings.length ? ["Largest swings: ", ...swings] : []));
  byId("record").value = game.record;
  byId("copy-record").textContent = `Copy game${about.format ? ` (${about.format.toUpperCase()})` : ""}`;
}

/** @param {Object} game @param {number} ply @param {Object} about @param {(ply: number) => void} goTo */
function showMove(game, ply, about, goTo) {
  const { drawing, caption } = drawFrame(game.frames, ply);
  byId("board").replaceChildren(drawing);
  byId("caption").textContent = caption;
  byId("ply").value = ply;
  byId("evaluation").replaceChildren(...game.charts.map((chart) => drawChart(chart, game.frames, ply, goTo)));
  byId("figures").textContent = describeMove(game, ply, about);
  byId("position").value = positionAt(game.frames, ply);
  byId("copied").textContent = "";
  const moves = byId("moves");
  const buttons = moves.querySelectorAll("button");
  buttons.forEach((move, index) => move.classList.toggle("current", index + 1 === ply));
  moves.scrollTop = (buttons[ply - 1]?.offsetTop ?? 0) - moves.clientHeight / 2;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    byId("copied").textContent = "Copied.";
  } catch {
    byId("copied").textContent = "The browser refused. Copy it from below, or from the address bar.";
    byId("texts").open = true;
  }
}
