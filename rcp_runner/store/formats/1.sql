-- Format 1. Each later format is a step from the one before; a new campaign takes them all.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE pairs (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    agent TEXT NOT NULL,
    selected INTEGER NOT NULL DEFAULT 0,
    playable INTEGER,
    set_aside INTEGER NOT NULL DEFAULT 0,
    streak INTEGER NOT NULL DEFAULT 0,
    next_number INTEGER NOT NULL DEFAULT 0,
    -- Sums over the pair's matches that are not void, so that nobody has to scan the log.
    matches INTEGER NOT NULL DEFAULT 0,
    total REAL NOT NULL DEFAULT 0,
    squares REAL NOT NULL DEFAULT 0,
    cost_total REAL NOT NULL DEFAULT 0,
    costed INTEGER NOT NULL DEFAULT 0,
    forfeits INTEGER NOT NULL DEFAULT 0,
    played INTEGER NOT NULL DEFAULT 0,
    wall REAL NOT NULL DEFAULT 0,
    UNIQUE (game, agent)
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    host TEXT,
    versions TEXT,
    file TEXT,
    digest TEXT,
    added REAL NOT NULL,
    -- Sums, as in pairs.
    matches INTEGER NOT NULL DEFAULT 0,
    starved INTEGER NOT NULL DEFAULT 0,
    wall REAL NOT NULL DEFAULT 0,
    cpu REAL NOT NULL DEFAULT 0
);

CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    pair INTEGER NOT NULL REFERENCES pairs,
    source INTEGER NOT NULL REFERENCES sources,
    number INTEGER,
    seed INTEGER,
    reward REAL NOT NULL CHECK (reward BETWEEN 0 AND 1),
    count INTEGER NOT NULL DEFAULT 1,
    cost REAL,
    forfeit INTEGER NOT NULL DEFAULT 0,
    wall REAL,
    cpu REAL,
    starved INTEGER NOT NULL DEFAULT 0,
    finished REAL NOT NULL,
    details TEXT,
    void INTEGER REFERENCES voids
);

-- What each match adds to the sums. A row for several matches has only their mean, so it is given
-- the largest spread that the mean allows.
CREATE VIEW addends AS
SELECT id, pair, source, count AS matches, reward * count AS total,
       CASE count WHEN 1 THEN reward * reward ELSE reward * count END AS squares,
       coalesce(cost, 0) * count AS cost_total, coalesce(cost > 0, 0) * count AS costed,
       forfeit AS forfeits, wall IS NOT NULL AS played, coalesce(wall, 0) AS wall,
       coalesce(cpu, 0) AS cpu, starved
FROM matches WHERE void IS NULL;

CREATE TRIGGER add_match AFTER INSERT ON matches BEGIN
    UPDATE pairs SET (matches, total, squares, cost_total, costed, forfeits, played, wall) = (
        SELECT pairs.matches + a.matches, pairs.total + a.total, pairs.squares + a.squares,
               pairs.cost_total + a.cost_total, pairs.costed + a.costed,
               pairs.forfeits + a.forfeits, pairs.played + a.played, pairs.wall + a.wall
        FROM addends AS a WHERE a.id = new.id
    ) WHERE id = new.pair;
    UPDATE sources SET (matches, starved, wall, cpu) = (
        SELECT sources.matches + a.matches, sources.starved + a.starved,
               sources.wall + a.wall, sources.cpu + a.cpu
        FROM addends AS a WHERE a.id = new.id
    ) WHERE id = new.source;
END;

CREATE TABLE pending (
    pair INTEGER NOT NULL REFERENCES pairs,
    number INTEGER NOT NULL,
    position INTEGER NOT NULL,
    cut_after REAL NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (pair, number)
) WITHOUT ROWID;

CREATE TABLE failures (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    agent TEXT,
    number INTEGER,
    kind TEXT NOT NULL,
    host TEXT NOT NULL,
    at REAL NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX failures_by_pair ON failures (game, agent, host);

CREATE TABLE voids (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    description TEXT NOT NULL,
    matches INTEGER NOT NULL,
    fingerprint TEXT NOT NULL
);

CREATE TABLE vacancies (
    pair INTEGER NOT NULL REFERENCES pairs,
    number INTEGER NOT NULL,
    PRIMARY KEY (pair, number)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    ended REAL,
    ending TEXT,
    host TEXT NOT NULL,
    allocator TEXT NOT NULL,
    version TEXT NOT NULL
);

CREATE TABLE estimates (matches INTEGER PRIMARY KEY, at REAL NOT NULL, regret REAL NOT NULL);
