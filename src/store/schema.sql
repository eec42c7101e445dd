-- Formats 1 and 2; the second marks a run that has grown. Seeds and hashes are unsigned numbers stored bit for bit.

CREATE TABLE run (
    id         INTEGER NOT NULL, -- random; tells this run from others of the same file
    definition TEXT NOT NULL,    -- JSON: game, engines, options, limits, seed, hashes of files
    file       TEXT NOT NULL,    -- the tournament file as it was at the last launch
    counted    INTEGER NOT NULL  -- pairs below this number are the results; any above finished early
);

CREATE TABLE launches (
    started TEXT NOT NULL,
    version TEXT NOT NULL,
    command TEXT NOT NULL
);

-- Figures are the first entrant's.
CREATE TABLE pairs (
    pair         INTEGER PRIMARY KEY,
    first        TEXT NOT NULL,
    second       TEXT NOT NULL,
    score        REAL NOT NULL,
    margin       REAL,
    duplicate    INTEGER NOT NULL,
    opening_hash INTEGER NOT NULL,
    play_hash    INTEGER,
    worker       TEXT,
    seed         INTEGER NOT NULL,
    entrants     TEXT              -- JSON: the engines and the values that a tuner gave them
);

-- Figures go by side: the score and the margin are those of side 0.
CREATE TABLE games (
    pair        INTEGER NOT NULL,
    game        INTEGER NOT NULL,
    swapped     INTEGER NOT NULL,  -- whether the pair's first entrant had side 1
    score       REAL NOT NULL,
    margin      REAL,
    termination TEXT NOT NULL,
    measures    TEXT,              -- JSON
    moves0 INTEGER NOT NULL, seconds0 REAL NOT NULL, nodes0 REAL, overruns0 INTEGER NOT NULL,
    moves1 INTEGER NOT NULL, seconds1 REAL NOT NULL, nodes1 REAL, overruns1 INTEGER NOT NULL,
    PRIMARY KEY (pair, game)
) WITHOUT ROWID;

-- Apart from the results, so that standings need not read them.
CREATE TABLE moves (
    id             INTEGER PRIMARY KEY, -- 2 * pair + game
    start          TEXT,
    opening_length INTEGER NOT NULL,
    reason         TEXT NOT NULL,
    moves          TEXT NOT NULL,  -- separated by spaces
    figures        TEXT NOT NULL   -- JSON, for each move [microseconds, nodes, depth, score, mate,
                                   -- confidence], without the nulls at the end
);

CREATE TABLE memories (
    learner  TEXT NOT NULL,
    opponent TEXT NOT NULL,
    memory   TEXT NOT NULL,        -- JSON
    PRIMARY KEY (learner, opponent)
);

-- Only a run with `limit.scale` has this table, which holds what each pair's times were multiplied by:
-- scales (pair INTEGER PRIMARY KEY, factor REAL NOT NULL)
