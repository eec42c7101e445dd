// Charts of what the engines thought along a game, from the first side's view if it is head to head.

/** The golden angle keeps any number of hues apart. */
const sideColour = (/** @type {number} */ side) => ["var(--first)", "var(--second)"][side] ?? `hsl(${(side * 137.5 + 230) % 360} 55% 48%)`;
const PLOT = { width: 400, height: 132, left: 36, right: 8, top: 20, bottom: 18 };
/** Fewer mates than this are only the end of a game that is charted by its scores. */
const LEAST_MATES = 8;

/** @param {number} least @returns {number} the first of 1, 2, 5, 10 and so on that is at least this */
function roundNumber(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return Number(([1, 2, 5, 10].find((factor) => factor * power >= least) * power).toPrecision(1));
}

/** @param {Object} game @param {Object[]} judged @returns {Object} a chart of the first side's chances, in which all won positions lie near the top */
function chartOfChances(game, judged) {
  // A game that does not say what its scores mean has them measured against their median.
  const sizes = judged.map((frame) => Math.abs(frame.score ?? 0)).filter(Boolean).sort((one, other) => one - other);
  const { level, largest } = about.scale ?? { level: sizes[sizes.length >> 1] ?? 1, largest: Infinity };
  // The score at which a game stops being level wins three games in four.
  const lead = (score) => Math.tanh((Math.atanh(0.5) * score) / level);
  const chance = (score) => 0.5 + 0.5 * Math.max(-1, Math.min(1, lead(score) / lead(largest)));
  const value = (frame) => ("mate" in frame ? Number(frame.mate > 0) : "winrate" in frame ? firstSidesChance(frame) : chance(frame.score));
  const points = judged.map((frame) => ({ ...frame, value: value(frame) }));
  const swings = swingsOfChances(game, points);
  if (judged.some((frame) => "winrate" in frame)) {
    return { label: `chance of winning for ${about.sides[0]}`, ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, percent(share)]), middle: 0.5, points, swings };
  }
  const near = roundNumber(level / 2);
  const scores = [-3 * near, -near, 0, near, 3 * near].map((score) => Number(score.toPrecision(2))).filter((score) => Math.abs(score) <= largest);
  return { label: `${about.units.score ?? "score"} for ${about.sides[0]}`, ticks: scores.map((score) => [chance(score), signed(score)]), middle: 0.5, points, swings };
}

/** @param {string} label @param {Object[]} judged @param {(frame: Object) => number} figure @returns {Object} a chart on an even scale that includes 0 */
function evenChart(label, judged, figure) {
  const [low, most] = [Math.min(0, ...judged.map(figure)), Math.max(0, ...judged.map(figure))];
  const span = most - low || 1;
  const step = roundNumber(span / 4);
  const marks = [0, 1, 2, 3, 4].map((index) => Number(((Math.ceil(low / step) + index) * step).toPrecision(6)));
  const ticks = marks.filter((mark) => mark <= low + span).map((mark) => [(mark - low) / span, String(mark)]);
  return { label, ticks, middle: -low / span, points: judged.map((frame) => ({ ...frame, value: (figure(frame) - low) / span })), swings: [] };
}

/** @param {Object} game @returns {Object[]} a chart of scores, one of distances to mate, both or neither */
function chartsOf(game) {
  const judged = game.frames.map((frame, ply) => ({ ...frame, ply })).filter((frame) => scoreOf(frame));
  const mates = judged.filter((frame) => "mate" in frame);
  const scored = judged.filter((frame) => "score" in frame);
  const hasScores = judged.some((frame) => frame.score || "winrate" in frame) || (scored.length > 0 && mates.length === 0);
  const charts = [];
  if (hasScores && about.headToHead && !isCards(game)) {
    charts.push(chartOfChances(game, judged));
  } else if (hasScores) {
    const chart = evenChart(`${about.units.score ?? "score"} for ${about.headToHead ? about.sides[0] : "the mover"}`, scored, (frame) => frame.score);
    charts.push({ ...chart, swings: about.headToHead ? [] : swingsOfOwnScores(game, chart.points) });
  }
  if (mates.length >= (hasScores ? LEAST_MATES : 1)) {
    const chart = evenChart("moves to mate", mates, (frame) => Math.abs(frame.mate));
    charts.push({ ...chart, swings: hasScores || !about.headToHead ? [] : swingsOfMates(game, chart.points) });
  }
  return charts;
}

/** @param {Object} chart @param {Object} game @param {number} ply @param {(ply: number) => void} goTo @returns {Element} */
function drawChart(chart, game, ply, goTo) {
  const [span, floor, last] = [PLOT.width - PLOT.left - PLOT.right, PLOT.height - PLOT.bottom, game.frames.length - 1];
  const x = (at) => PLOT.left + (span * at) / last;
  const y = (value) => floor - (floor - PLOT.top) * value;
  const values = chart.points.map((point) => [x(point.ply), y(point.value), `${numbered(game, point)}\n${game.players[point.side]}: ${scoreOf(point)}`]);
  const svg = element("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": chart.label, "data-values": JSON.stringify(values) });
  svg.append(element("rect", { class: "plot", x: PLOT.left, y: PLOT.top, width: span, height: floor - PLOT.top }));
  svg.append(element("text", { class: "axis", x: PLOT.left, y: PLOT.top - 7 }, chart.label));
  for (const [value, label] of chart.ticks) {
    svg.append(element("path", { class: value === chart.middle ? "cursor" : "rule", d: `M${PLOT.left} ${y(value)}h${span}` }));
    svg.append(centred(label, PLOT.left - 5, y(value), { "text-anchor": "end" }));
  }
  const numbers = game.frames.map((frame) => parseInt(frame.n) || 0);
  const step = roundNumber(Math.max(1, (Math.max(...numbers) - numbers[1]) / 7));
  numbers.forEach((number, at) => {
    if (number > 0 && number % step === 0 && number !== numbers[at - 1]) svg.append(centred(String(number), x(at), floor + PLOT.bottom / 2 + 2, {}));
  });
  for (const side of sidesOf(chart.points)) {
    const points = chart.points.filter((point) => point.side === side).map((point) => `${x(point.ply)},${y(point.value)}`);
    svg.append(element("polyline", { points: points.join(" "), stroke: sideColour(side) }));
  }
  svg.append(...chart.swings.map((swing) => element("circle", { class: "swing", cx: x(swing.ply), cy: y(swing.before.value), r: 4 })));
  svg.append(element("path", { class: "cursor", d: `M${x(ply)} ${PLOT.top}V${floor}` }));
  svg.addEventListener("click", (event) => {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    goTo(Math.round(((pointer.x - PLOT.left) / span) * last));
  });
  return svg;
}
