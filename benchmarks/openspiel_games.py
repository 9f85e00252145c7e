"""Play every listed OpenSpiel game at random, and print what the rewards really reach.

python -m benchmarks.openspiel_games --seconds 0.5

Each game is also tried with one to four players, where it takes them. The first match is played
twice, and its record is read back by the engine. A game that passes all that and reaches both 0
and 1 is only counted.
"""

import time
from collections.abc import Iterator
from itertools import count

import click
import pyspiel

from rcp_adapters.openspiel import OpenSpiel, games, scoring
from rcp_runner import Match, SetupError


def variants(adapter: OpenSpiel) -> Iterator[str]:
    for name in games.suitable_names():
        yield name
        kind = games.load(name).get_type()
        for players in range(kind.min_num_players, min(kind.max_num_players, 4) + 1):
            if "players" in kind.parameter_specification and (
                players != games.load(name).num_players()
            ):
                try:
                    adapter.check_game(variant := f"{name}(players={players})")
                except SetupError:
                    continue
                yield variant


@click.command(help=__doc__)
@click.option("--seconds", default=0.5, help="CPU time for each game.")
def main(seconds: float) -> None:
    adapter = OpenSpiel(OpenSpiel.Settings(opponent="random", max_moves=3000))
    print("| Game | Declared | Used | Returns seen | Matches | Remark |\n|---|---|---|---|---|---|")
    whole = 0
    for name in variants(adapter):
        game, seen, faults = games.load(name), set(), []
        deadline = time.process_time() + seconds
        for number in count():
            match = Match(name, "random", seed=number, number=number)
            try:
                result = adapter.play(match)
            except (pyspiel.SpielError, UnicodeDecodeError):
                faults.append("the engine fails")
                break
            if number == 0 and adapter.play(match) != result:
                faults.append("does not repeat")
            state = pyspiel.deserialize_game_and_state(result.record)[1]
            returns = scoring.returns(game, state)
            if scoring.reward(game, returns[result.details["seat"]]) != result.reward:
                faults.append("the record differs")
            seen |= {*returns}
            if faults or time.process_time() > deadline:
                break
        used = scoring.real_range(game)
        reached = (round(min(seen, default=0), 6), round(max(seen, default=0), 6))
        if reached[0] < used.low - 1e-6 or reached[1] > used.high + 1e-6:
            faults.append("clipped")
        ranges = [(game.min_utility(), game.max_utility()), used, reached]
        cells = [f"{low:.4g} to {high:.4g}" for low, high in ranges]
        if len({*cells}) == 1 and not faults:
            whole += 1
        else:
            print(f"| `{name}` |", " | ".join([*cells, str(number + 1), ", ".join(faults)]), "|")
    print(f"\n{whole} others reached both ends of their declared range.")


if __name__ == "__main__":
    main()
