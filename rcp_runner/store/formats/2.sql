-- From format 1 to format 2, which adds tournaments. docs/campaign-format.md describes every column.

DROP TRIGGER add_match;
DROP VIEW addends;

ALTER TABLE matches ADD COLUMN opponent INTEGER REFERENCES pairs;
ALTER TABLE matches ADD COLUMN seat INTEGER;
ALTER TABLE matches ADD COLUMN opponent_forfeit INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN overrun REAL;
ALTER TABLE matches ADD COLUMN opponent_overrun REAL;
ALTER TABLE matches ADD COLUMN retries INTEGER NOT NULL DEFAULT 0;

ALTER TABLE pairs ADD COLUMN overrun REAL NOT NULL DEFAULT 0;
ALTER TABLE pairs ADD COLUMN retries INTEGER NOT NULL DEFAULT 0;

-- Two agents that have met in a game, the lower id first.
CREATE TABLE pairings (
    pair INTEGER NOT NULL REFERENCES pairs,
    opponent INTEGER NOT NULL REFERENCES pairs,
    next_number INTEGER NOT NULL DEFAULT 0,
    streak INTEGER NOT NULL DEFAULT 0,
    set_aside INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (pair, opponent)
) WITHOUT ROWID;

-- Sums, as in pairs, for one agent against another from one seat, which is -1 where unknown.
CREATE TABLE seatings (
    pair INTEGER NOT NULL REFERENCES pairs,
    opponent INTEGER NOT NULL REFERENCES pairs,
    seat INTEGER NOT NULL,
    matches INTEGER NOT NULL DEFAULT 0,
    total REAL NOT NULL DEFAULT 0,
    squares REAL NOT NULL DEFAULT 0,
    cost_total REAL NOT NULL DEFAULT 0,
    costed INTEGER NOT NULL DEFAULT 0,
    played INTEGER NOT NULL DEFAULT 0,
    wall REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (pair, opponent, seat)
) WITHOUT ROWID;

-- These two gain an opponent in their keys. It is 0 outside tournaments.
CREATE TABLE old_pending AS SELECT * FROM pending;
DROP TABLE pending;
CREATE TABLE pending (
    pair INTEGER NOT NULL REFERENCES pairs,
    opponent INTEGER NOT NULL DEFAULT 0,
    number INTEGER NOT NULL,
    position INTEGER NOT NULL,
    cut_after REAL NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (pair, opponent, number)
) WITHOUT ROWID;
INSERT INTO pending (pair, number, position, cut_after, skipped) SELECT * FROM old_pending;
DROP TABLE old_pending;

CREATE TABLE old_vacancies AS SELECT * FROM vacancies;
DROP TABLE vacancies;
CREATE TABLE vacancies (
    pair INTEGER NOT NULL REFERENCES pairs,
    opponent INTEGER NOT NULL DEFAULT 0,
    number INTEGER NOT NULL,
    PRIMARY KEY (pair, opponent, number)
) WITHOUT ROWID;
INSERT INTO vacancies (pair, number) SELECT * FROM old_vacancies;
DROP TABLE old_vacancies;

ALTER TABLE failures ADD COLUMN opponent TEXT;

-- What each match adds to the sums. A row for several matches has only their mean, so it is given
-- the largest spread that the mean allows.
CREATE VIEW addends AS
SELECT id, pair, opponent, coalesce(seat, -1) AS seat, source, count AS matches,
       reward * count AS total,
       CASE count WHEN 1 THEN reward * reward ELSE reward * count END AS squares,
       coalesce(cost, 0) * count AS cost_total, coalesce(cost > 0, 0) * count AS costed,
       forfeit AS forfeits, wall IS NOT NULL AS played, coalesce(wall, 0) AS wall,
       coalesce(cpu, 0) AS cpu, starved, coalesce(overrun, 0) AS overrun, retries,
       opponent_forfeit, opponent_overrun
FROM matches WHERE void IS NULL;

-- In a tournament, a match adds to its opponent's pair too.
CREATE VIEW opposite_addends AS
SELECT id, opponent AS pair, matches, matches - total AS total,
       matches - 2 * total + squares AS squares, cost_total, costed,
       opponent_forfeit AS forfeits, played, wall, coalesce(opponent_overrun, 0) AS overrun, retries
FROM addends WHERE opponent IS NOT NULL;

CREATE TRIGGER add_match AFTER INSERT ON matches BEGIN
    UPDATE pairs SET (
        matches, total, squares, cost_total, costed, forfeits, played, wall, overrun, retries
    ) = (
        SELECT pairs.matches + a.matches, pairs.total + a.total, pairs.squares + a.squares,
               pairs.cost_total + a.cost_total, pairs.costed + a.costed,
               pairs.forfeits + a.forfeits, pairs.played + a.played, pairs.wall + a.wall,
               pairs.overrun + a.overrun, pairs.retries + a.retries
        FROM addends AS a WHERE a.id = new.id
    ) WHERE id = new.pair;
    UPDATE sources SET (matches, starved, wall, cpu) = (
        SELECT sources.matches + a.matches, sources.starved + a.starved,
               sources.wall + a.wall, sources.cpu + a.cpu
        FROM addends AS a WHERE a.id = new.id
    ) WHERE id = new.source;
END;

CREATE TRIGGER add_opponent AFTER INSERT ON matches WHEN new.opponent IS NOT NULL BEGIN
    UPDATE pairs SET (
        matches, total, squares, cost_total, costed, forfeits, played, wall, overrun, retries
    ) = (
        SELECT pairs.matches + a.matches, pairs.total + a.total, pairs.squares + a.squares,
               pairs.cost_total + a.cost_total, pairs.costed + a.costed,
               pairs.forfeits + a.forfeits, pairs.played + a.played, pairs.wall + a.wall,
               pairs.overrun + a.overrun, pairs.retries + a.retries
        FROM opposite_addends AS a WHERE a.id = new.id
    ) WHERE id = new.opponent;
    INSERT OR IGNORE INTO seatings (pair, opponent, seat)
    VALUES (new.pair, new.opponent, coalesce(new.seat, -1));
    UPDATE seatings SET (matches, total, squares, cost_total, costed, played, wall) = (
        SELECT seatings.matches + a.matches, seatings.total + a.total, seatings.squares + a.squares,
               seatings.cost_total + a.cost_total, seatings.costed + a.costed,
               seatings.played + a.played, seatings.wall + a.wall
        FROM addends AS a WHERE a.id = new.id
    ) WHERE pair = new.pair AND opponent = new.opponent AND seat = coalesce(new.seat, -1);
END;
