// Finds the moves that cost their side the most, by the engines' own judgements.
//
// A judgement is a frame with its `ply`, and with a `value` from 0 to 1. Head to head, that is the first
// side's chance of winning. An engine makes it before its move, so it never shows that move's own fault.

const MOST_SWINGS = 3;
/** A move that costs less is no swing. So none is found in a game that was all but lost before. */
const LEAST_LOSS = 0.15;

const sidesOf = (/** @type {Object[]} */ points) => [...new Set(points.map((point) => point.side))].sort((one, other) => one - other);

/** Two engines may differ all along, so each is compared with itself. @param {Object[]} points @returns {{before: Object, after: Object}[]} */
function stepsOf(points) {
  return sidesOf(points).flatMap((side) => {
    const own = points.filter((point) => point.side === side);
    return own.slice(1).map((after, index) => ({ before: own[index], after }));
  });
}

/** @param {Object} game @param {{before: Object, after: Object}} step @param {number} side @returns {number} the last ply that the side chose between the two judgements, or -1 */
function lastChoice(game, { before, after }, side) {
  return game.frames.findLastIndex((frame, ply) => ply >= before.ply && ply < after.ply && ply > game.opening && frame.side === side && "n" in frame);
}

/** @param {Object[]} swings each with its `ply` and `loss` @returns {Object[]} the largest, one for each move, in the game's order */
function largest(swings) {
  const sorted = swings.filter((swing) => swing.ply > 0).sort((one, other) => other.loss - one.loss);
  const distinct = sorted.filter((swing, index) => sorted.findIndex((other) => other.ply === swing.ply) === index);
  return distinct.slice(0, MOST_SWINGS).sort((one, other) => one.ply - other.ply);
}

/** @param {Object} game @param {Object[]} points @returns {Object[]} */
function swingsOfChances(game, points) {
  const judge = (step) => {
    const loser = step.after.value < step.before.value ? 0 : 1;
    const chance = (point) => (loser === 0 ? point.value : 1 - point.value);
    const ply = lastChoice(game, step, loser);
    // An engine that is slow to see its trouble must not blame a move made after the other had seen it.
    const known = points.findLast((point) => point.side !== step.after.side && point.ply <= ply) ?? step.before;
    return { ...step, ply, loss: Math.min(chance(step.before), chance(known)) - chance(step.after) };
  };
  return largest(stepsOf(points).map(judge).filter((swing) => swing.loss >= LEAST_LOSS));
}

/** With more seats, a score says nothing of who else gained. @param {Object} game @param {Object[]} points @returns {Object[]} */
function swingsOfOwnScores(game, points) {
  const judge = (step) => ({ ...step, ply: lastChoice(game, step, step.after.side), loss: step.before.value - step.after.value });
  return largest(stepsOf(points).map(judge).filter((swing) => swing.loss >= LEAST_LOSS));
}

/** With best play, the distance to mate falls by one at each move. @param {Object} game @param {Object[]} points @returns {Object[]} */
function swingsOfMates(game, points) {
  const judge = (step) => {
    const delay = Math.abs(step.after.mate) - Math.abs(step.before.mate) + 1;
    const winner = step.before.mate > 0 ? 0 : 1;
    return { ...step, ply: lastChoice(game, step, delay > 0 ? winner : 1 - winner), loss: Math.abs(delay) };
  };
  return largest(stepsOf(points).map(judge).filter((swing) => swing.loss > 0));
}
