// Charts of what the engines thought along a game, from the first side's view if it is head to head.

/** The golden angle keeps any number of hues apart. */
const sideColour = (/** @type {number} */ side) => ["var(--first)", "var(--second)"][side] ?? `hsl(${(side * 137.5) % 360} 55% 48%)`;
const sidesOf = (/** @type {Object[]} */ points) => [...new Set(points.map((point) => point.side))].sort((one, other) => one - other);
const PLOT = { width: 480, height: 180, left: 54, right: 14, top: 12, bottom: 22 };
const MOST_SWINGS = 3;
/** A change of score counts as a swing from this share of the axis. */
const LEAST_SWING = 0.1;
/** Fewer mates than this are only the end of a game that is charted by its scores. */
const LEAST_MATES = 8;

/** @param {number} span @returns {number} a round step that cuts the span into at most five parts */
function roundStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 5));
  return power * [1, 2, 5, 10].find((factor) => span / (factor * power) <= 5);
}

/** @param {Object[]} points @param {(before: Object, after: Object) => number} size @returns {Object[]} the largest, in the game's order */
function findSwings(points, size) {
  // Two engines may differ all along, so each is compared only with itself.
  const steps = sidesOf(points).flatMap((side) => {
    const own = points.filter((point) => point.side === side);
    return own.slice(1).map((after, index) => ({ before: own[index], after, size: size(own[index], after) }));
  });
  const largest = [];
  for (const step of steps.filter((step) => step.size > 0).sort((one, other) => other.size - one.size)) {
    const isSeenByBoth = largest.some((taken) => Math.abs(taken.after.ply - step.after.ply) <= 1);
    if (!isSeenByBoth && largest.length < MOST_SWINGS) largest.push(step);
  }
  return largest.sort((one, other) => one.after.ply - other.after.ply);
}

/** @param {Object[]} frames @param {Object} about @returns {Object[]} a chart of scores, one of distances to mate, both or neither */
function chartsOf(frames, about) {
  const judged = frames.map((frame, ply) => ({ ...frame, ply })).filter((frame) => "score" in frame || "mate" in frame);
  const mates = judged.filter((frame) => "mate" in frame);
  const reach = judged.reduce((most, frame) => Math.max(most, Math.abs(frame.score ?? 0)), 0);
  const charts = [];
  if (reach > 0 || (judged.length > 0 && mates.length === 0)) {
    const high = reach || 1;
    const points = judged.map((frame) => ({ ...frame, value: frame.score ?? Math.sign(frame.mate) * high }));
    const change = (before, after) => Math.abs(after.value - before.value);
    const swings = findSwings(points, (before, after) => (change(before, after) >= LEAST_SWING * high ? change(before, after) : 0));
    charts.push({ label: `${about.units.score ?? "score"} for ${about.headToHead ? about.sides[0] : "the mover"}`, low: -high, high, step: roundStep(2 * high), points, swings });
  }
  if (mates.length >= (reach > 0 ? LEAST_MATES : 1)) {
    const points = mates.map((frame) => ({ ...frame, value: Math.abs(frame.mate) }));
    const high = points.reduce((most, point) => Math.max(most, point.value), 1);
    // With best play the distance falls by one at each move.
    const swings = findSwings(points, (before, after) => Math.abs(after.value - before.value + 1));
    charts.push({ label: "moves to mate", low: 0, high, step: Math.max(1, roundStep(high)), points, swings });
  }
  return charts;
}

/** @param {Object} chart @param {Object[]} frames @param {number} ply @param {(ply: number) => void} goTo @returns {Element} */
function drawChart(chart, frames, ply, goTo) {
  const [span, floor, last] = [PLOT.width - PLOT.left - PLOT.right, PLOT.height - PLOT.bottom, frames.length - 1];
  const x = (at) => PLOT.left + (span * at) / last;
  const y = (value) => floor - ((floor - PLOT.top) * (value - chart.low)) / (chart.high - chart.low);
  const small = { fill: "var(--quiet)", "font-size": 12 };
  const svg = element("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": chart.label });
  svg.append(centred(chart.label, 0, 0, { ...small, class: "axis", transform: `translate(9 ${(PLOT.top + floor) / 2}) rotate(-90)` }));
  for (let tick = Math.ceil(chart.low / chart.step); tick * chart.step <= chart.high; tick++) {
    const level = Number((tick * chart.step).toPrecision(6));
    svg.append(element("path", { d: `M${PLOT.left} ${y(level)}h${span}`, stroke: tick ? "var(--rule)" : "var(--quiet)" }));
    svg.append(centred(String(level), PLOT.left - 5, y(level), { ...small, "text-anchor": "end" }));
  }
  for (let at = 1; at <= last; at += Math.ceil(last / 6)) {
    svg.append(centred(frames[at].n?.replace(/\.+$/, "") ?? "", x(at), floor + PLOT.bottom / 2 + 2, small));
  }
  for (const side of sidesOf(chart.points)) {
    const points = chart.points.filter((point) => point.side === side).map((point) => `${x(point.ply)},${y(point.value)}`);
    svg.append(element("polyline", { points: points.join(" "), fill: "none", stroke: sideColour(side), "stroke-width": 2 }));
  }
  for (const { after } of chart.swings) {
    svg.append(element("circle", { class: "swing", cx: x(after.ply), cy: y(after.value), r: 5.5, fill: "none", stroke: "var(--red)", "stroke-width": 2 }));
  }
  svg.append(element("path", { d: `M${x(ply)} 0V${floor}`, stroke: "var(--quiet)" }));
  svg.addEventListener("click", (event) => {
    const box = svg.getBoundingClientRect();
    goTo(Math.round(((((event.clientX - box.left) / box.width) * PLOT.width - PLOT.left) / span) * last));
  });
  return svg;
}
