// Games, results and moves in words.
"use strict";

/** What holds for every game of the run, and the games that a saved page has. */
const [about, embedded] = JSON.parse(byId("games").textContent);
/** How Go players mark a game that was not counted. */
const GO_ENDINGS = { resign: "R", time: "T", illegal: "F", crash: "F", protocol: "F" };

const signed = (/** @type {number} */ figure) => `${figure > 0 ? "+" : ""}${figure}`;
/** Units come in the plural, which a figure of 1 does not take. */
const unitFor = (/** @type {number} */ figure, /** @type {string} */ unit) => (Math.abs(figure) === 1 ? unit.replace(/ies$/, "y").replace(/(?<=x|ch|sh|ss)es$|(?<!s)s$/, "") : unit);
const idOf = (/** @type {Object} */ game) => `${game.pair}.${game.game}`;
/** An id such as 1.0 would look like a score. */
const nameOf = (/** @type {string} */ id) => `pair ${id.replace(".", ", game ")}`;
const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;
const joined = (/** @type {(string|false)[]} */ parts) => parts.filter(Boolean).join(" · ");

/** @param {Object} game @returns {string} the result as players write it, or nothing if each seat has its own */
function resultOf(game) {
  if (!about.headToHead) return "";
  if (about.style === "stones") {
    const by = game.margin ? Math.abs(game.margin) : GO_ENDINGS[game.termination] ?? "";
    return game.score === 0.5 ? "Draw" : `${game.score > 0.5 ? "B" : "W"}+${by}`;
  }
  if (game.lead !== null && game.margin !== null) return `${signed(game.margin)} ${unitFor(game.margin, about.units.margin ?? "")}`;
  return { 1: "1–0", 0: "0–1" }[game.score] ?? "½–½";
}

/** @param {Object} game @returns {string} by how much the game, or in a duplicate game its pair, was won */
function marginOf(game) {
  if (game.lead !== null) return `${signed(game.lead)} ${unitFor(game.lead, about.units.lead ?? "")} in the pair`;
  if (!about.headToHead || about.style === "stones" || !game.margin) return "";
  const margin = Math.abs(game.margin);
  return `by ${margin} ${unitFor(margin, about.units.margin ?? "points")}`;
}

/** @param {Object} frame @returns {string} what its mover thought of the game, in a few letters */
function scoreOf(frame) {
  if ("mate" in frame) return `#${frame.mate}`;
  if ("score" in frame) return signed(frame.score);
  return "winrate" in frame ? percent(firstSidesChance(frame)) : "";
}

/** @param {Object} frame @returns {number} its win rate, which unlike its score is the mover's */
function firstSidesChance(frame) {
  return frame.side === 0 ? frame.winrate : 1 - frame.winrate;
}

/** @param {number} seconds @returns {string} as on a clock, with more digits when little is left */
function clockText(seconds) {
  const decimals = seconds < 1 ? 2 : Number(seconds < 60);
  const shown = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  const padded = (figure) => (figure < 10 ? "0" : "") + figure.toFixed(decimals);
  const minutes = Math.floor(shown / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${padded(minutes % 60)}`}:${padded(shown % 60)}`;
}

/** @param {number} microseconds @returns {string} */
function durationText(microseconds) {
  const [unit, size] = [["s", 1e6], ["ms", 1e3]].find(([, size]) => microseconds >= size) ?? ["µs", 1];
  return `${Number((microseconds / size).toPrecision(3))} ${unit}`;
}
