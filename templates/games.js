// Where the browser gets its games: from the page itself, or from the server that served it.

const FILTERS = ["engine", "opponent", "result", "ending", "pair"];
const RESULTS = { won: 1, drawn: 0.5, lost: 0 };
const REPLACED = "another run is now served at this address.";
const withFrames = (/** @type {Object[][]} */ games) => games.map(([facts, frames]) => ({ ...facts, frames }));

/** @param {Object} game @param {Object} view @returns {boolean} by the rules that the server filters by */
function fits(game, { engine, opponent, result, ending, pair }) {
  const fitsSeat = (name, seat) => (!engine || name === engine)
    && (!opponent || game.engines.some((other, at) => at !== seat && other === opponent))
    && (!result || game.results[seat] === RESULTS[result]);
  return (!ending || game.termination === ending) && (!pair || game.pair === Number(pair))
    && (engine || opponent ? game.engines : game.engines.slice(0, 1)).some(fitsSeat);
}

/** @param {Object[]} games @returns {Object} */
function savedGames(games) {
  return {
    async list(view) {
      const found = games.filter((game) => fits(game, view));
      return { total: found.length, from: 0, games: found };
    },
    pair: async (number) => games.filter((game) => game.pair === number),
  };
}

/** @returns {Object} */
function servedGames() {
  return {
    async list(view) {
      if (page.state === "replaced") throw new Error(REPLACED);
      const given = [...FILTERS, "game", "index"].filter((key) => view[key]);
      return JSON.parse(await fetchText(`games?${new URLSearchParams(given.map((key) => [key, view[key]]))}`));
    },
    async pair(number) {
      const games = withFrames(JSON.parse(await fetchText(`pairs/${number}`)));
      if (games.some((game) => game.run !== page.run)) throw new Error(REPLACED);
      return games;
    },
  };
}
