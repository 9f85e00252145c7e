-- Readers never write, so they see a format 1 file through these views, which live in memory.

CREATE TEMP VIEW matches AS SELECT *, NULL AS opponent, NULL AS seat FROM main.matches;
CREATE TEMP VIEW pairs AS SELECT *, 0.0 AS overrun, 0 AS retries FROM main.pairs;
CREATE TEMP VIEW pending AS SELECT *, 0 AS opponent, 0 AS failures FROM main.pending;
CREATE TEMP VIEW failures AS SELECT *, NULL AS opponent FROM main.failures;
CREATE TEMP TABLE pairings (pair, opponent, next_number, streak, set_aside);
CREATE TEMP TABLE seatings (
    pair, opponent, seat, matches, total, squares, cost_total, costed, played, wall
);
