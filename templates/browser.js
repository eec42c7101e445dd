// The game browser. The address is its only state: the filters, the game and the move.

/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_DELAY = 120;
const VALID = { result: /^(won|drawn|lost)$/, pair: /^\d{1,15}$/, game: /^\d{1,15}\.\d{1,4}$/, move: /^\d+$/ };
const [about, embedded] = JSON.parse(byId("games").textContent);
const saved = withFrames(embedded);
const source = document.body.dataset.version ? servedGames() : savedGames(saved);
let view = {};
let listed = { total: 0, from: 0, games: [] };
let game = null;
let addressTimer = 0;
/** Answers can come out of order, and only that to the last request counts. */
let requests = 0;

const filtersOf = (/** @type {Object} */ given) => Object.fromEntries(FILTERS.map((key) => [key, given[key]]));
const address = () => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value || value === 0))}`;

/** @returns {Object} */
function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const known = given.filter(([key, value]) => [...FILTERS, "game", "move", "at"].includes(key) && (VALID[key]?.test(value) ?? true));
  return location.hash ? Object.fromEntries(known) : { pair: about.first?.toString() };
}

function writeAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  history.replaceState(null, "", address());
}

/** @param {number} target */
function goTo(target) {
  if (!game) return;
  view = { ...view, at: null, game: idOf(game), move: Math.max(0, Math.min(target, game.frames.length - 1)) };
  showMove(game, view.move, about, goTo);
  addressTimer ||= setTimeout(writeAddress, ADDRESS_DELAY);
}

function showFilters() {
  const engines = about.engines ?? saved.flatMap((listed) => listed.engines);
  const choices = { engine: engines, opponent: engines, ending: about.endings ?? saved.map((listed) => listed.termination) };
  for (const [key, names] of Object.entries(choices)) {
    const sorted = [...new Set([...names, view[key]].filter(Boolean))].sort(new Intl.Collator("en", { numeric: true }).compare);
    const select = byId(`filter-${key}`);
    if (sorted.length + 1 === select.length && sorted.every((name, index) => select[index + 1].value === name)) continue;
    select.replaceChildren(new Option("any", ""), ...sorted.map((name) => new Option(name, name)));
    select.value = view[key] ?? "";
  }
}

function showList() {
  const marked = (name) => (about.oracles.includes(name) ? `${name} (oracle)` : name);
  const label = (entry) => `${idOf(entry)}  ${entry.engines.map(marked).join(" – ")}  ${resultOf(entry, about)}`
    + (entry.termination === "normal" ? "" : `, ${entry.termination}`);
  const list = byId("game-list");
  const scrolled = list.scrollTop;
  list.replaceChildren(...listed.games.map((entry) => new Option(label(entry), idOf(entry))));
  list.scrollTop = scrolled;
  list.value = game ? idOf(game) : "";
  list.hidden = listed.total === 0;
  const { total, from, games: { length } } = listed;
  const count = `${total.toLocaleString("en")} ${total === 1 ? "game" : "games"}`;
  const none = FILTERS.some((key) => view[key]) ? `No game${saved.length ? " in this page" : ""} matches these filters.` : "No game has finished yet.";
  byId("count").textContent = total === 0 ? none : length < total ? `${from + 1} to ${from + length} of ${count}` : count;
  byId("earlier").hidden = from === 0;
  byId("later").hidden = from + length >= total;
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
    showFilters();
    for (const key of FILTERS) if (byId(`filter-${key}`).value !== (view[key] ?? "")) byId(`filter-${key}`).value = view[key] ?? "";
    showList();
    const remedy = saved.length ? ` in this page. To add it, run this in the run's folder: joust report . --pair ${parseInt(view.game)}` : " in this run.";
    byId("trouble").textContent = view.game && !game ? `There is no game ${view.game}${remedy}` : "";
    byId("viewer").hidden = !game;
    if (!game) return true;
    view = { ...view, game: idOf(game), move: Math.max(0, Math.min(Number(view.move ?? game.opening), game.frames.length - 1)) };
    showGame(game, pair, about, { goTo, open: (id) => visit({ ...filtersOf(view), game: id }) });
    showMove(game, view.move, about, goTo);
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
  if (await show(wanted) && address() !== location.hash) history.pushState(null, "", address());
}

/** @param {number} index */
async function visitListed(index) {
  if (index >= 0 && index < listed.total) await visit({ ...filtersOf(view), index });
}

/** @param {Object} newer what the server now says about the run; the game and the move stay as they are */
async function followRun(newer) {
  Object.assign(about, newer);
  if (!game) return void await show(view);
  const request = requests;
  const list = await source.list(view);
  if (request !== requests) return;
  const isSame = JSON.stringify(list) === JSON.stringify(listed);
  listed = list;
  showFilters();
  if (!isSame) showList();
}

function reveal() {
  byId(view.at ?? "browser")?.scrollIntoView();
  if (!view.at) byId("viewer").focus({ preventScroll: true });
}

const current = () => listed.from + byId("game-list").selectedIndex;
const steps = { first: () => goTo(0), back: () => goTo(view.move - 1), forward: () => goTo(view.move + 1), last: () => goTo(Infinity) };
const keys = { Home: steps.first, ArrowLeft: steps.back, ArrowRight: steps.forward, End: steps.last, p: () => visitListed(current() - 1), n: () => visitListed(current() + 1) };
const clicks = {
  ...steps,
  earlier: () => visitListed(listed.from - 1),
  later: () => visitListed(listed.from + listed.games.length),
  "copy-position": () => copy(byId("position").value),
  "copy-record": () => copy(byId("record").value),
  "copy-link": () => copy(new URL(address(), location).href),
};
for (const [id, act] of Object.entries(clicks)) byId(id).addEventListener("click", act);
byId("replay").addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.target.closest("textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
byId("ply").addEventListener("input", (event) => goTo(Number(event.target.value)));
byId("game-list").addEventListener("change", (event) => visit({ ...filtersOf(view), game: event.target.value }));
byId("filters").addEventListener("input", () => {
  const filters = Object.fromEntries(FILTERS.map((key) => [key, byId(`filter-${key}`).value]));
  if (!filters.pair || VALID.pair.test(filters.pair)) visit(filters);
});
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const target = link.getAttribute("href").slice(1);
  await visit(target.includes("=") ? Object.fromEntries(new URLSearchParams(target)) : { ...view, at: target });
  reveal();
});
addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  addressTimer = 0;
  show(readAddress());
});
show(readAddress()).then(() => {
  // After a reload or Back, the reader's own place in the page stands.
  if (location.hash.includes("=") && performance.getEntriesByType("navigation")[0]?.type === "navigate") reveal();
});
