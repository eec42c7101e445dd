// The list of games, its filters, and the latest games of a running run.

const MOST_LATEST = 4;
const saved = withFrames(embedded);

/** @param {Object} game @returns {Element[]} two lines: who played with what result, and which game it is */
function drawEntry(game) {
  const player = (name, seat) => {
    const points = about.headToHead ? "" : `\u00a0${game.points[seat] ?? "–"}`;
    return element(game.results[seat] === 1 ? "b" : "span", {}, name, about.oracles.includes(name) ? " (oracle)" : "", points);
  };
  const players = game.engines.flatMap((name, seat) => [about.headToHead ? " – " : ", ", player(name, seat)]).slice(1);
  const ending = joined([marginOf(game), game.termination !== "normal" && game.termination]);
  const parts = { players, result: [resultOf(game)], which: [nameOf(idOf(game))], ending: [ending] };
  return Object.entries(parts).map(([part, contents]) => element("span", { class: part }, ...contents));
}

/** @param {Object} view @returns {Object} the words for each choice of the filter by result, which say whose result it is */
function resultLabels({ engine, opponent }) {
  if (opponent && !engine) return { won: `won against ${opponent}`, drawn: `drew with ${opponent}`, lost: `lost to ${opponent}` };
  const who = engine || about.sides[0];
  return { won: `${who} won`, drawn: `${who} drew`, lost: `${who} lost` };
}

/** @param {Object} view */
function showFilters(view) {
  const engines = about.engines ?? saved.flatMap((listed) => listed.engines);
  const named = (names, key) => [...new Set([...names, view[key]].filter(Boolean))].sort(byName).map((name) => [name, name]);
  const choices = {
    engine: named(engines, "engine"),
    opponent: named(engines, "opponent"),
    result: Object.entries(resultLabels(view)),
    ending: named(about.endings ?? saved.map((listed) => listed.termination), "ending"),
  };
  for (const [key, options] of Object.entries(choices)) {
    const newer = byId(`filter-${key}`).cloneNode();
    newer.append(new Option("any", ""), ...options.map(([value, text]) => new Option(text, value)));
    patch(byId(`filter-${key}`), newer);
  }
  for (const key of FILTERS) if (byId(`filter-${key}`).value !== (view[key] ?? "")) byId(`filter-${key}`).value = view[key] ?? "";
}

/** @param {{total: number, from: number, games: Object[]}} listed @param {Object} view */
function showList({ total, from, games }, view) {
  const newer = byId("game-list").cloneNode();
  const entry = (game) => element("div", { id: `game-${idOf(game)}`, class: "entry", role: "option", "data-game": idOf(game), "aria-selected": idOf(game) === view.game }, ...drawEntry(game));
  newer.append(...games.map(entry));
  newer.setAttribute("aria-activedescendant", newer.querySelector("[aria-selected=true]")?.id ?? "");
  patch(byId("game-list"), newer);
  const count = `${total.toLocaleString("en")} ${total === 1 ? "game" : "games"}`;
  const none = FILTERS.some((key) => view[key]) ? `No game${saved.length ? " in this page" : ""} matches these filters.` : "No game has finished yet.";
  byId("count").textContent = total === 0 ? none : games.length < total ? `${from + 1} to ${from + games.length} of ${count}` : count;
  byId("listed").hidden = total === 0;
  byId("earlier").hidden = from === 0;
  byId("later").hidden = from + games.length >= total;
}

/** Scrolls the list, and not the page, as far as it takes to show the chosen game. */
function scrollToChosen() {
  const [list, chosen] = [byId("game-list"), byId("game-list").querySelector("[aria-selected=true]")];
  if (chosen) list.scrollTop = Math.min(chosen.offsetTop, Math.max(list.scrollTop, chosen.offsetTop + chosen.offsetHeight - list.clientHeight));
}

function showLatest() {
  const games = (about.latest ?? saved).slice(-MOST_LATEST).reverse();
  const newer = byId("latest").cloneNode();
  newer.hidden = page.state !== "running" || games.length === 0;
  const links = games.map((game) => element("a", { class: "entry", href: `#game=${idOf(game)}` }, ...drawEntry(game)));
  newer.append(element("span", { class: "quiet" }, "Latest"), ...links);
  patch(byId("latest"), newer);
}
