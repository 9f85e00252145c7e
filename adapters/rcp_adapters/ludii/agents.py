"""From an agent's name to a fresh Ludii `AI`."""

from pathlib import Path
from typing import Any

from rcp_adapters.jvm.agents import CLASSPATH_HINT, find_constructor
from rcp_adapters.jvm.classpath import Classpath, digest
from rcp_adapters.jvm.machine import JavaError, Loader, java, java_errors
from rcp_runner import SetupError, unknown_name

_TERMS = (
    "CentreProximity",
    "ComponentValues",
    "CornerProximity",
    "Influence",
    "InfluenceAdvanced",
    "LineCompletionHeuristic",
    "Material",
    "MobilityAdvanced",
    "MobilitySimple",
    "OwnRegionsCount",
    "PlayerSiteMapCount",
    "Score",
    "SidesProximity",
    "UnthreatenedMaterial",
)
HEURISTICS = {
    term + sign: (term, weight) for term in _TERMS for sign, weight in (("Pos", 1.0), ("Neg", -1.0))
} | {"NullHeuristicPos": ("NullHeuristic", 1.0)}
"""Alpha-Beta with one term, by Ludii's name for the term and the sign of its weight."""

BUILT_IN = (
    "Alpha-Beta",
    "Bandit Tree Search",
    "Biased MCTS",
    "Biased MCTS (Uniform Playouts)",
    "Biased UBFM",
    "BRS+",
    "EPT",
    "EPT-QB",
    "Flat MC",
    "Heuristic Sampling",
    "Hybrid UBFM",
    "Lazy UBFM",
    "Ludii AI",
    "MAST",
    "MC-BRAVE",
    "MC-GRAVE",
    "MCTS (Hybrid Selection)",
    "NST",
    "One-Ply (No Heuristic)",
    "Progressive Bias",
    "Progressive History",
    "Random",
    "Score Bounded MCTS",
    "UBFM",
    "UCB1-GRAVE",
    "UCB1Tuned",
    "UCT",
)
"""The names that Ludii's `AIFactory` knows."""

LISTED = (*HEURISTICS, *BUILT_IN)


class Agents:
    def __init__(self, ludii: Loader, jar: Classpath, own_classes: Classpath) -> None:
        self._ludii, self._jar, self._own_classes = ludii, jar, own_classes
        self._loaders: dict[tuple[Path, ...], Loader] = {}
        self._constructors: dict[str, Any] = {}

    def create(self, name: str) -> Any:
        if name in HEURISTICS:
            return self._alpha_beta(*HEURISTICS[name])
        if name not in BUILT_IN:
            return self._constructor(name).newInstance()
        if (agent := self._ludii["utils.AIFactory"].createAI(name)) is None:
            raise SetupError(f"This version of Ludii has no agent {name!r}.")
        return agent

    def check(self, name: str) -> None:
        try:
            with java_errors():
                self.create(name)
        except JavaError as error:
            raise SetupError(f"The agent {name} cannot be created: {error}") from None

    def supports(self, name: str, game: Any) -> bool:
        """Ludii lets any agent play any game, so this must be asked."""
        if not self.create(name).supportsGame(game):
            return False
        return name not in HEURISTICS or self._term(HEURISTICS[name][0]).isApplicableToGame(game)

    def digest(self, name: str) -> str | None:
        """A digest of a user's class. The jar's own agents are covered by the jar's."""
        if name in LISTED:
            return None
        class_name, classpath = self._own_classes.locate(name)
        return digest(classpath.reachable(class_name).values()) if classpath else None

    def _term(self, term: str) -> Any:
        return self._ludii[f"metadata.ai.heuristics.terms.{term}"]

    def _alpha_beta(self, term: str, weight: float) -> Any:
        # `AIUtils.convertStringtoHeuristic` gives the wrong term for some names, and Alpha-Beta
        # ignores `setHeuristics`. Only the constructors can be trusted.
        (constructor,) = self._term(term).class_.getConstructors()
        boxed = java("java.lang.Float")
        arguments = [
            boxed(weight) if place == 1 else None
            for place in range(constructor.getParameterCount())
        ]
        heuristics = self._ludii["metadata.ai.heuristics.Heuristics"](self._term(term)(*arguments))
        return self._ludii["search.minimax.AlphaBetaSearch"](heuristics)

    def _constructor(self, name: str) -> Any:
        if name not in self._constructors:
            class_name, classpath = self._own_classes.locate(name)
            if classpath and class_name in self._jar:
                raise SetupError(f"Ludii has its own {class_name}, which hides yours. Rename it.")
            if not classpath and class_name not in self._jar:
                raise SetupError(f"{unknown_name('agent', name, LISTED)} {CLASSPATH_HINT}")
            paths = classpath.paths if classpath else ()
            if paths not in self._loaders:
                self._loaders[paths] = Loader(paths, parent=self._ludii)
            self._constructors[name] = find_constructor(
                self._loaders[paths], class_name, "other.AI"
            )
        return self._constructors[name]
