"""Notices that a table holds results which the campaign already has."""

import hashlib
import json
import logging
import math
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from rcp_runner.store import database
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.rows import MatchRow, SourceRow
from rcp_runner.support.errors import SetupError
from rcp_runner.tables.reader import Row

log = logging.getLogger(__name__)

_SAME_MEAN = 1e-6

_Key = tuple[str, ...]
"""A game and an agent, and perhaps an opponent."""


@dataclass(slots=True)
class _Sums:
    matches: int = 0
    total: float = 0.0
    seeds: int = 0

    def add(self, reward: float, count: int, seed: int | None) -> None:
        self.matches += count
        self.total += reward * count
        self.seeds += seed or 0

    def has_mean(self, mean: float) -> bool:
        return math.isclose(self.total / self.matches, mean, abs_tol=_SAME_MEAN)


def _key_and_reward(row: Row | MatchRow) -> tuple[_Key, float]:
    """The same from whichever side a match is told."""
    if row.opponent is None:
        return (row.game, row.agent), row.reward
    if row.agent < row.opponent:
        return (row.game, row.agent, row.opponent), row.reward
    return (row.game, row.opponent, row.agent), 1 - row.reward


class Contents:
    """The sums of a file's rows. Unlike its bytes, they survive sorting and re-saving."""

    def __init__(self, folder: Path, path: Path) -> None:
        self.path = path
        self.matches = 0
        self._cost = 0.0
        self._sums: dict[_Key, _Sums] = {}
        self._has_counts = False
        self._earlier_lengths: set[int] = set()
        self._beginnings: set[str] = set()
        """The digest of each beginning that is as long as an earlier import."""
        if database.exists(folder):
            with CampaignReader(folder) as reader:
                self._earlier_lengths = {_length(s) for s in reader.sources() if s.digest}

    def add(self, row: Row, count: int) -> None:
        key, reward = _key_and_reward(row)
        if (sums := self._sums.get(key)) is None:
            sums = self._sums[key] = _Sums()
        sums.add(reward, count, row.seed)
        self.matches += count
        self._cost += (row.cost or 0) * count
        self._has_counts |= row.count is not None
        if self.matches in self._earlier_lengths:
            self._beginnings.add(self.digest())

    def digest(self) -> str:
        sums = [(key, s.matches, _roughly(s.total), s.seeds) for key, s in self._sums.items()]
        text = json.dumps([sorted(sums), _roughly(self._cost)])
        return f"{self.matches}:{hashlib.sha256(text.encode()).hexdigest()}"

    def notice_earlier_import(self, earlier: list[SourceRow]) -> None:
        digests = {*self._beginnings, self.digest()}
        repeated = [source for source in earlier if source.digest in digests]
        if not repeated:
            return
        source = max(repeated, key=_length)
        if _length(source) == self.matches:
            day = time.strftime("%Y-%m-%d", time.localtime(source.added))
            raise _repeated(f"{self.path} was already imported, as {source.file} on {day}")
        log.warning(
            "%s begins with the results already imported as %s. If they are the same matches, "
            "they now count twice: void that import.",
            self.path,
            source.file,
        )

    def notice_own_results(self, campaign: CampaignReader, *, summed: bool) -> None:
        """Refuse the campaign's own export, even one made before its latest matches."""
        if self._has_counts:
            own = self._is_start_of_log(campaign, summed=summed)
        else:
            own = self._has_present_means(campaign)
        if own:
            raise _repeated(f"The results in {self.path} are already in the campaign")

    def _is_start_of_log(self, campaign: CampaignReader, *, summed: bool) -> bool:
        """A `summed` table has no seeds, and may be of some pairs only."""
        if self.matches > campaign.match_count():
            return False
        unmatched = {key: _Sums() for key in self._sums}
        for match in campaign.matches():
            key, reward = _key_and_reward(match)
            if (logged := unmatched.get(key)) is None:
                if summed:
                    continue
                return False
            logged.add(reward, match.count, None if summed else match.seed)
            if logged.matches >= (sums := self._sums[key]).matches:
                same = (logged.matches, logged.seeds) == (sums.matches, sums.seeds)
                if not (same and sums.has_mean(logged.total / logged.matches)):
                    return False
                del unmatched[key]
                if not unmatched:
                    return True
        return False

    def _has_present_means(self, campaign: CampaignReader) -> bool:
        means: dict[_Key, float] = {
            (pair.game, pair.agent): pair.total / pair.matches
            for pair in campaign.pairs()
            if pair.matches
        }
        return all(key in means and sums.has_mean(means[key]) for key, sums in self._sums.items())

    def notice_known_seeds(self, connection: sqlite3.Connection, source: int | None) -> None:
        """Call it once the rows are in the log, under `source`."""
        if not any(sums.seeds for sums in self._sums.values()):
            return
        identity = "pair, coalesce(opponent, 0), coalesce(seat, 0), seed, reward"
        (repeated,) = connection.execute(
            "SELECT count(*) FROM matches WHERE source = :new AND seed IS NOT NULL "
            f"AND ({identity}) IN (SELECT {identity} FROM matches "
            "WHERE source != :new AND void IS NULL AND seed IS NOT NULL)",
            {"new": source},
        ).fetchone()
        if repeated == self.matches:
            raise _repeated(
                f"Every match in {self.path} is already in the campaign, with the same seed"
            )
        if repeated:
            log.warning(
                "%s: the campaign already had the game, agent, seed and reward of %s of these "
                "matches. If they are the same matches, they now count twice.",
                self.path,
                f"{repeated:,}",
            )


def _roughly(total: float) -> str:
    """Rounds twice, or the order of the rows would decide which way a last 5 goes."""
    return f"{float(f'{total:.10g}'):.6g}"


def _length(source: SourceRow) -> int:
    return int(str(source.digest).partition(":")[0])


def _repeated(finding: str) -> SetupError:
    return SetupError(f"{finding}, so nothing was added. If these are other matches, pass --again.")
