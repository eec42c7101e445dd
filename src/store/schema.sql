-- Format 3. Seeds and hashes are unsigned numbers, stored bit for bit.
-- A game's id is 65536 * pair + game.

CREATE TABLE run (
    id         INTEGER NOT NULL, -- random; tells this run from others of the same file
    definition TEXT NOT NULL,    -- JSON: the game, goal, engines, limits and seed of the last launch
    file       TEXT NOT NULL,    -- the tournament file as it was at the last launch
    counted    INTEGER NOT NULL, -- pairs below this number are the results; any above finished early
    history    TEXT NOT NULL     -- JSON: retired engines, withdrawals, gaps among the pair numbers, and
                                 -- the outcome, such as a league's anchor or a tuner's pick
);

CREATE TABLE launches (
    started TEXT NOT NULL,
    version TEXT NOT NULL,
    command TEXT NOT NULL
);

-- Each engine as some launch had it. A row never changes.
CREATE TABLE versions (
    id      INTEGER PRIMARY KEY,
    version TEXT NOT NULL UNIQUE -- JSON: its bot or program, options, limit and hashes of files
);

-- One opening and seed, with a game for each lineup.
CREATE TABLE pairs (
    pair         INTEGER PRIMARY KEY,
    stage        TEXT NOT NULL,    -- JSON: "main", {"round": N}, "search", "profile" or "confirmation"
    round        INTEGER NOT NULL, -- counts the meetings of these entrants
    seed         INTEGER NOT NULL, -- follows from the run's seed, the engines' names and the round
    entrants     TEXT NOT NULL,    -- JSON: the names under which they play
    versions     TEXT NOT NULL,    -- JSON: for each entrant, its id in `versions`
    options      TEXT,             -- JSON: for each entrant, the values that a tuner gave it
    lineups      TEXT NOT NULL,    -- JSON: for each game, the index of the entrant in each seat
    score        REAL NOT NULL,    -- the first entrant's
    margin       REAL,             -- the first entrant's
    duplicate    INTEGER NOT NULL, -- whether the games were judged against each other
    opening_hash INTEGER NOT NULL,
    play_hash    INTEGER,
    worker       TEXT,
    scale        REAL              -- what the worker multiplied the times by
);

CREATE TABLE games (
    pair        INTEGER NOT NULL,
    game        INTEGER NOT NULL,
    seats       TEXT NOT NULL,     -- JSON: for each seat [score, moves, seconds, nodes, overruns,
                                   -- points, the kind of its forfeit, and if there were any,
                                   -- [retries, illegal retries]]
    margin      REAL,              -- the first seat's, head to head
    termination TEXT NOT NULL,
    measures    TEXT,              -- JSON
    PRIMARY KEY (pair, game)
) WITHOUT ROWID;

-- These are apart from the results, so that standings need not read them.
CREATE TABLE moves (
    id             INTEGER PRIMARY KEY,
    start          TEXT,
    opening_length INTEGER NOT NULL,
    reason         TEXT NOT NULL,
    cause          TEXT NOT NULL,  -- JSON: what ended the game, of which `reason` is the wording
    exits          TEXT,           -- JSON: for each seat, why it left the game, if any did
    moves          TEXT NOT NULL,  -- separated by spaces
    figures        TEXT NOT NULL   -- JSON: for each move [microseconds, nodes, depth, score, mate,
                                   -- confidence], without the nulls at the end
);

-- Only in games whose records have dates and remarks, such as chess and Go.
CREATE TABLE details (
    id       INTEGER PRIMARY KEY,
    started  INTEGER NOT NULL,     -- in seconds since 1970
    ended    INTEGER NOT NULL,
    fall     REAL,                 -- how far an engine's score fell in the collapse
    collapse TEXT,                 -- JSON
    remarks  TEXT                  -- JSON: for each move, what the engine said of its search
);
CREATE INDEX collapses ON details (fall DESC) WHERE fall IS NOT NULL;

-- Only where the rules are a program.
CREATE TABLE traces (
    id    INTEGER PRIMARY KEY,
    trace BLOB NOT NULL            -- JSON, deflated with zlib unless short: who made each move, and the pictures
);

CREATE TABLE memories (
    learner  TEXT NOT NULL,
    opponent TEXT NOT NULL,
    memory   TEXT NOT NULL,        -- JSON
    PRIMARY KEY (learner, opponent)
);
