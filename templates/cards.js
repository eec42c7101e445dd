// Draws bridge: the hands, the trick and the auction.

const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
/** The order of a picture's hands. */
const COMPASS = ["North", "East", "South", "West"];
/** The order of the columns in an auction and in the play. */
const WRITTEN_SEATS = ["West", "North", "East", "South"];

const isCards = (/** @type {Object} */ game) => game.frames[0]?.picture?.kind === "cards";
const drawSuit = (/** @type {string} */ suit) => element("span", { class: "HD".includes(suit) ? "red suit" : "suit" }, SUITS[suit]);
const drawCard = (/** @type {string} */ card) => element("span", {}, drawSuit(card[0]), card.slice(1));

/** @param {Object} game @param {Object} frame @returns {string} the seat whose hand held the frame's card */
function seatOfCard(game, frame) {
  return COMPASS[game.frames[0].picture.hands.findIndex((hand) => hand.includes(frame.move))];
}

/** @param {Object} table four hands and a trick @returns {Element} */
function drawCards(table) {
  const hands = table.hands.map((cards, seat) => {
    const suits = Object.keys(SUITS).map((suit) => {
      const ranks = cards.filter((card) => card[0] === suit).map((card) => card.slice(1)).join("");
      return element("div", {}, drawSuit(suit), ` ${ranks || "–"}`);
    });
    return element("div", { class: "hand", style: `grid-area:${COMPASS[seat]}` }, element("div", { class: "quiet" }, table.labels[seat]), ...suits);
  });
  const played = table.trick.flatMap((card, seat) => (card ? [element("div", { style: `grid-area:${COMPASS[seat]}` }, drawCard(card))] : []));
  return element("div", { class: "cards" }, ...hands, element("div", { class: "trick" }, ...played));
}

/** @param {string} call such as `4SX` or `Pass`, or a text that begins with a contract @returns {Element} */
function drawCall(call) {
  const [, level, suit, rest] = call.match(/^(\d)([SHDC])(.*)/) ?? [];
  return suit ? element("span", {}, level, drawSuit(suit), rest) : element("span", {}, call);
}

/** @param {string} position `DEAL; DEALER VULNERABILITY; CALLS; CONTRACT DECLARER` @returns {Element[]} */
function drawAuction(position) {
  const [, board, calls, final] = position.split(";").map((part) => part.split(" ").filter(Boolean));
  if (final?.length !== 2) return [];
  const place = (letter) => WRITTEN_SEATS.findIndex((seat) => seat[0] === letter);
  const [declarer, dealer] = [final[1], board[0]].map((letter) => WRITTEN_SEATS[place(letter)]);
  const facts = element("p", {}, "Contract ", drawCall(final[0]), ` by ${declarer}. Dealer ${dealer}, vulnerable: ${board[1]}.`);
  if (calls.length === 0) return [facts, element("p", { class: "quiet" }, "The auction is not known.")];
  const cells = [...Array(Math.max(0, place(board[0]))).fill(""), ...calls.map(drawCall)];
  const rounds = Array.from({ length: Math.ceil(cells.length / 4) }, (_, round) => cells.slice(4 * round, 4 * round + 4));
  return [facts, drawTable(WRITTEN_SEATS, rounds)];
}
