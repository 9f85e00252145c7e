"""A campaign's state at one moment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rcp_runner.analysis.assessment import current_assessment, mean_regret
from rcp_runner.analysis.standings import Standing, standings
from rcp_runner.config.keys import Config
from rcp_runner.store import ownership
from rcp_runner.store.reader import CampaignReader, FailureRow, PairRow, VoidRow

_STARVED_SHARE = 0.05


class HostRow(NamedTuple):
    host: str
    matches: int
    starved: int
    """Timed matches that got well under one core."""
    wall: float
    cpu: float

    @property
    def is_starved(self) -> bool:
        """A few such matches are noise."""
        return self.starved > _STARVED_SHARE * self.matches


@dataclass(frozen=True)
class Status:
    folder: Path
    config: Config
    framework: str | None
    """None for a campaign that holds only imports."""
    owner: dict[str, Any] | None
    """The host and pid of the process that is running the campaign, if one is."""
    ended_by_rule: bool
    pairs: list[PairRow]
    standings: list[Standing]
    regret: float | None
    failures: list[FailureRow]
    skipped: int
    """Matches given up after repeated failures."""
    hosts: list[HostRow]
    voids: list[VoidRow]

    @property
    def matches(self) -> int:
        return sum(pair.matches for pair in self.pairs)

    @property
    def finished(self) -> bool:
        budget = self.config.matches
        return self.ended_by_rule or (budget is not None and self.matches >= budget)

    @property
    def set_aside(self) -> list[PairRow]:
        return [pair for pair in self.pairs if pair.selected and pair.set_aside]

    @property
    def games_to_examine(self) -> int:
        return len({pair.game for pair in self.pairs if pair.unsurveyed})

    @property
    def unplayable_games(self) -> list[str]:
        """Games that none of the chosen agents can play."""
        possible = {pair.game for pair in self.pairs if pair.selected and pair.playable != 0}
        return [game for game in self.config.games if game not in possible]


def read_status(folder: Path) -> Status:
    with CampaignReader(folder) as reader:
        pairs, config, owner = reader.pairs(), reader.config(), reader.meta("owner")
        assessment = current_assessment(reader, pairs)
        runs, voids = reader.runs(), reader.voids()
        last_void = max((void.at for void in voids), default=0)
        alive = ownership.is_alive(folder, owner)
        return Status(
            folder=folder,
            config=config,
            framework=config.framework if reader.meta("config") else None,
            owner={"host": owner["host"], "pid": owner["pid"]} if alive else None,
            ended_by_rule=bool(runs) and runs[-1].ending == "rule" and runs[-1].started > last_void,
            pairs=pairs,
            standings=standings(pairs, assessment),
            regret=mean_regret(assessment.regret),
            failures=reader.failures(),
            skipped=reader.query("SELECT count(*) FROM pending WHERE skipped")[0][0],
            hosts=[HostRow._make(row) for row in reader.query(_HOSTS)],
            voids=voids,
        )


_HOSTS = """
SELECT host, sum(matches), sum(starved), sum(wall), sum(cpu) FROM sources
WHERE file IS NULL GROUP BY host HAVING sum(matches) ORDER BY host
"""
