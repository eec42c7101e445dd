// The game browser: filters, a list, and a replay with the engines' evaluations.

const byId = (/** @type {string} */ id) => document.getElementById(id);
const [about, embedded] = JSON.parse(byId("games").textContent);
const games = embedded.map(([facts, frames]) => ({ ...facts, frames }));
const SIDE_COLOURS = ["var(--first)", "var(--second)"];
const PLOT = { width: 480, height: 150, left: 40, pad: 10 };
let game = null;
let ply = 0;

/** @param {Object} listed @returns {string} */
function resultOf(listed) {
  const margin = listed.margin === null ? "" : `, margin ${listed.margin}`;
  return `${{ 1: "1–0", 0: "0–1" }[listed.score] ?? "½–½"}${margin}`;
}

/** @returns {Element|string} each engine's evaluation along the game, from the first side's view */
function drawEvaluation() {
  const judged = game.frames.map((frame, index) => ({ ...frame, index })).filter((it) => "score" in it || "mate" in it);
  if (judged.length === 0) return "";
  const reach = judged.reduce((most, it) => Math.max(most, Math.abs(it.score ?? 0)), 0) || 1;
  const span = PLOT.width - PLOT.left - PLOT.pad;
  const x = (index) => PLOT.left + (span * index) / (game.frames.length - 1);
  const y = (score) => PLOT.height / 2 - ((PLOT.height / 2 - PLOT.pad) * score) / reach;
  const svg = element("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": "Evaluations" });
  for (const level of [reach, 0, -reach]) {
    svg.append(element("path", { d: `M${PLOT.left} ${y(level)}h${span}`, stroke: "var(--rule)" }));
    svg.append(centred(String(Number(level.toPrecision(3))), PLOT.left / 2, y(level), { fill: "var(--quiet)", "font-size": 12 }));
  }
  SIDE_COLOURS.forEach((stroke, side) => {
    const points = judged.filter((it) => it.side === side).map((it) => `${x(it.index)},${y(it.score ?? Math.sign(it.mate) * reach)}`);
    svg.append(element("polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": 2 }));
  });
  svg.append(element("path", { d: `M${x(ply)} 0V${PLOT.height}`, stroke: "var(--quiet)" }));
  svg.addEventListener("click", (event) => {
    const box = svg.getBoundingClientRect();
    goTo(Math.round(((((event.clientX - box.left) / box.width) * PLOT.width - PLOT.left) / span) * (game.frames.length - 1)));
  });
  return svg;
}

/** @returns {string} */
function describeMove() {
  const frame = game.frames[ply];
  if (!frame?.move) return "The start.";
  const figures = [
    ply <= game.opening && "from the book",
    "score" in frame && `${frame.score > 0 ? "+" : ""}${frame.score} for ${about.sides[0]}`,
    "mate" in frame && `${about.sides[frame.mate > 0 ? 0 : 1]} wins in ${Math.abs(frame.mate)}`,
    "depth" in frame && `depth ${frame.depth}`,
    "nodes" in frame && `${frame.nodes.toLocaleString("en")} nodes`,
    "us" in frame && `${frame.us / 1000} ms`,
  ];
  return [`${ply}. ${about.sides[frame.side]} ${frame.move}`, ...figures.filter(Boolean)].join(", ");
}

/** @param {number} target */
function goTo(target) {
  if (!game) return;
  ply = Math.max(0, Math.min(target, game.frames.length - 1));
  const { drawing, caption } = drawFrame(game.frames, ply);
  byId("board").replaceChildren(drawing);
  byId("caption").textContent = caption;
  byId("ply").value = ply;
  byId("evaluation").replaceChildren(drawEvaluation());
  byId("figures").textContent = describeMove();
  const moves = byId("moves");
  [...moves.children].forEach((button, index) => button.classList.toggle("current", index + 1 === ply));
  moves.scrollTop = (moves.children[ply - 1]?.offsetTop ?? 0) - moves.clientHeight / 2;
}

function showSelected() {
  game = games[byId("game-list").value] ?? null;
  byId("viewer").hidden = !game;
  if (!game) return;
  const names = game.players.map((name, side) => element("b", { class: `side${side}` }, `${name} (${about.sides[side]})`));
  byId("players").replaceChildren(names[0], " against ", names[1]);
  byId("outcome").textContent = `${resultOf(game)}: ${game.reason}`;
  byId("ply").max = Math.max(0, game.frames.length - 1);
  byId("moves").replaceChildren(...game.frames.slice(1).map((frame, index) => {
    const button = element("button", { class: index < game.opening ? "book" : "" }, frame.move);
    button.addEventListener("click", () => goTo(index + 1));
    return button;
  }));
  goTo(game.opening);
}

function applyFilters() {
  const [engine, result, ending, pair] = ["engine", "result", "ending", "pair"].map((name) => byId(`filter-${name}`).value);
  // A result is the chosen engine's, or else the first side's.
  const scoreOf = (it) => (engine === it.players[1] ? 1 - it.score : it.score);
  const fits = (it) => (!engine || it.players.includes(engine)) && (!result || scoreOf(it) === Number(result))
    && (!ending || it.termination === ending) && (!pair || it.pair === Number(pair));
  const label = (it) => `${it.pair}.${it.game}  ${it.players.join(" – ")}  ${resultOf(it)}${it.termination === "normal" ? "" : `, ${it.termination}`}`;
  const list = byId("game-list");
  list.replaceChildren(...games.flatMap((it, index) => (fits(it) ? [new Option(label(it), index)] : [])));
  list.selectedIndex = 0;
  showSelected();
}

/** @param {number} step */
function changeGame(step) {
  const list = byId("game-list");
  list.selectedIndex = Math.max(0, Math.min(list.selectedIndex + step, list.length - 1));
  showSelected();
}

const steps = { first: () => goTo(0), back: () => goTo(ply - 1), forward: () => goTo(ply + 1), last: () => goTo(Infinity) };
const keys = { Home: steps.first, ArrowLeft: steps.back, ArrowRight: steps.forward, End: steps.last, p: () => changeGame(-1), n: () => changeGame(1) };
for (const [id, step] of Object.entries(steps)) byId(id).addEventListener("click", step);
addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.closest(".filters");
  if (!keys[event.key] || typing || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
byId("ply").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("game-list").addEventListener("change", showSelected);
document.querySelector(".filters").addEventListener("input", applyFilters);
for (const name of new Set(games.flatMap((it) => it.players))) byId("filter-engine").add(new Option(name, name));
for (const ending of new Set(games.map((it) => it.termination))) byId("filter-ending").add(new Option(ending, ending));
byId("filter-pair").value = about.first ?? "";
applyFilters();
