// The game browser. The address is its only state: the filters, the game and the move.

/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_DELAY = 120;
const VALID = { result: /^(won|drawn|lost)$/, pair: /^\d{1,15}$/, game: /^\d{1,15}\.\d{1,4}$/, move: /^\d+$/ };
/** Marks the entries of the history that the reader has been to, unlike a link that was pasted. */
const VISITED = "visited";
const source = page.version ? servedGames() : savedGames(saved);
let view = {};
let listed = { total: 0, from: 0, games: [] };
let game = null;
let addressTimer = 0;
/** Answers can come out of order, and only that to the last request counts. */
let requests = 0;

const filtersOf = (/** @type {Object} */ given) => Object.fromEntries(FILTERS.map((key) => [key, given[key]]));
const addressOf = (/** @type {Object} */ given) => `#${new URLSearchParams(Object.entries(given).filter(([, value]) => value || value === 0))}`;

/** @returns {Object} */
function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const known = given.filter(([key, value]) => [...FILTERS, "game", "move", "at"].includes(key) && (VALID[key]?.test(value) ?? true));
  const asked = about.kept?.asked[0];
  return location.hash || asked === undefined ? Object.fromEntries(known) : { game: `${asked}.0` };
}

function writeAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  history.replaceState(VISITED, "", addressOf(view));
}

/** @param {number} target */
function goTo(target) {
  if (!game) return;
  view = { ...view, at: null, game: idOf(game), move: Math.max(0, Math.min(target, game.frames.length - 1)) };
  showMove(game, view.move, goTo);
  addressTimer ||= setTimeout(writeAddress, ADDRESS_DELAY);
}

/** @param {string} id @returns {string} why a game is not shown, and how to see it */
function absence(id) {
  if (page.version) return `This run has no ${nameOf(id)}.`;
  return `This saved page does not have ${nameOf(id)}. To see every game, run this in the run's folder: joust report . --serve. `
    + `To add that pair to this page: joust report . --pair ${parseInt(id)}`;
}

/** @param {Object} wanted a view, which may give its game by an `index` in the list @returns {Promise<boolean>} whether it is shown */
async function show({ index, ...wanted }) {
  const request = ++requests;
  try {
    const list = await source.list({ ...wanted, index });
    const entry = wanted.game ? list.games.find((entry) => idOf(entry) === wanted.game) : list.games[(index ?? 0) - list.from];
    if (request !== requests) return false;
    // A game that is asked for by name outranks filters that would hide it.
    if (wanted.game && !entry && FILTERS.some((key) => wanted[key])) return await show({ game: wanted.game, move: wanted.move });
    const pair = entry ? await source.pair(entry.pair) : [];
    if (request !== requests) return false;
    const hadFocus = byId("viewer").contains(document.activeElement);
    [view, listed, game] = [wanted, list, pair.find((own) => own.game === entry.game) ?? null];
    if (game) view = { ...view, game: idOf(game), move: Math.max(0, Math.min(Number(view.move ?? game.opening), game.frames.length - 1)) };
    showFilters(view);
    showList(listed, view);
    byId("trouble").textContent = view.game && !game ? absence(view.game) : "";
    byId("viewer").hidden = !game;
    if (!game) return true;
    showGame(game, pair, { goTo, open: openGame });
    showMove(game, view.move, goTo);
    scrollToChosen();
    if (hadFocus) byId("viewer").focus({ preventScroll: true });
    return true;
  } catch (error) {
    if (request === requests) byId("trouble").textContent = `The games cannot be shown: ${error.message}`;
    return false;
  }
}

/** @param {Object} wanted a view to go to, which Back leaves again */
async function visit(wanted) {
  if (addressTimer) writeAddress();
  if (await show(wanted) && addressOf(view) !== location.hash) history.pushState(VISITED, "", addressOf(view));
}

/** @param {string} id */
const openGame = (id) => visit({ ...filtersOf(view), game: id });

/** @param {number} index */
async function visitListed(index) {
  if (index >= 0 && index < listed.total) await visit({ ...filtersOf(view), index });
}

/** @param {Object} newer what the server now says about the run */
function followLatest(newer) {
  Object.assign(about, newer);
  showLatest();
}

/** Asks for the list again. The game and the move stay as they are. */
async function followList() {
  if (!game) return void await show(view);
  const request = requests;
  const list = await source.list(view);
  if (request !== requests) return;
  listed = list;
  showFilters(view);
  showList(listed, view);
}

/** @param {Object} wanted scrolls to the section or the game that a link has named, or else to the list */
function reveal(wanted) {
  byId(wanted.at ?? (wanted.game && game ? "viewer" : "browser"))?.scrollIntoView();
  if (!wanted.at) byId("viewer").focus({ preventScroll: true });
}

/** Shows what the address says. After a reload or Back, the reader's own place in the page stands. */
async function followAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  const [wanted, isNew] = [readAddress(), history.state !== VISITED];
  history.replaceState(VISITED, "");
  await show(wanted);
  if (isNew && location.hash.includes("=")) reveal(wanted);
}

function flip() {
  isFlipped = !isFlipped;
  goTo(view.move);
}

const stepGame = (/** @type {number} */ by) => visitListed(listed.from + listed.games.findIndex((entry) => idOf(entry) === view.game) + by);
const steps = { first: () => goTo(0), back: () => goTo(view.move - 1), forward: () => goTo(view.move + 1), last: () => goTo(Infinity) };
const keys = { Home: steps.first, ArrowLeft: steps.back, ArrowRight: steps.forward, End: steps.last, p: () => stepGame(-1), n: () => stepGame(1), f: flip };
const listKeys = { ...keys, ArrowUp: keys.p, ArrowDown: keys.n };
const clicks = {
  ...steps,
  flip,
  earlier: () => visitListed(listed.from - 1),
  later: () => visitListed(listed.from + listed.games.length),
  "copy-position": ({ target }) => copy(target, positionAt(game.frames, view.move)),
  "copy-record": ({ target }) => copy(target, game.record),
  "copy-link": ({ target }) => copy(target, new URL(addressOf({ ...view, at: null }), location).href),
  "game-list": async ({ target }) => {
    const entry = target.closest("[data-game]");
    if (!entry) return;
    await openGame(entry.dataset.game);
    byId("stage").scrollIntoView({ block: "nearest" });
  },
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
byId("replay").addEventListener("keydown", (event) => {
  const act = (event.target.id === "game-list" ? listKeys : keys)[event.key];
  if (!act || event.target.closest("textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
});
byId("ply").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("filters").addEventListener("input", () => {
  const filters = Object.fromEntries(FILTERS.map((key) => [key, byId(`filter-${key}`).value]));
  if (!filters.pair || VALID.pair.test(filters.pair)) visit(filters);
});
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const target = link.getAttribute("href").slice(1);
  const wanted = target.includes("=") ? Object.fromEntries(new URLSearchParams(target)) : { ...view, at: target };
  await visit(wanted);
  reveal(wanted);
});
addEventListener("popstate", followAddress);
showLatest();
followAddress();
