"""The heuristics of the `alphabeta` agent: weighted terms, or a file in Ludii's syntax."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from rcp_adapters.jvm.machine import JavaError, Loader, java, java_errors, private_field
from rcp_adapters.ludii.limits import Depth
from rcp_runner import SetupError

_PAPERS_TERMS = (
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
HEURISTICS: dict[str, dict[str, float]] = {
    term + sign: {term: weight}
    for term in _PAPERS_TERMS
    for sign, weight in (("Pos", 1.0), ("Neg", -1.0))
} | {"NullHeuristicPos": {}}
"""The weights of Alpha-Beta with one term, by Ludii's name for the term and its sign."""

_NUMBERED_TERM = re.compile(r"(RegionProximity|PlayerRegionsProximity)(0|[1-9][0-9]{0,3})")
_LEAST_WEIGHT = 0.001
_HEURISTICS, _TERMS = "metadata.ai.heuristics.Heuristics", "metadata.ai.heuristics.terms"


def _heeded(weight: float) -> float:
    if 0 < abs(weight) < _LEAST_WEIGHT:
        raise ValueError(f"Alpha-Beta ignores weights below {_LEAST_WEIGHT}. Scale them all up")
    return weight


_Weight = Annotated[float, Field(ge=-1e6, le=1e6), AfterValidator(_heeded)]
_WEIGHTS = dict.fromkeys((*_PAPERS_TERMS, "CurrentMoverHeuristic"), "This term's weight.") | {
    "RegionProximity0": "The weight of nearness to region 0. Any other number will do.",
    "PlayerRegionsProximity1": "The same for the regions of player 1, or of any other.",
}


class AlphaBetaKeys(Depth):
    file: Path | None = None
    """Heuristics in Ludii's syntax, instead of weights. With neither, the game's own are used."""

    def weights(self) -> dict[str, float]:
        return self.model_dump(exclude=set(AlphaBetaKeys.model_fields), exclude_unset=True)


def keys_with(given: Iterable[str] = ()) -> type[AlphaBetaKeys]:
    """With a key for each term, and for any other region or player among those `given`."""
    return _keys_with(frozenset(filter(_NUMBERED_TERM.fullmatch, given)))


@cache
def _keys_with(numbered: frozenset[str]) -> type[AlphaBetaKeys]:
    weights: dict[str, Any] = {
        term: (_Weight, Field(0, description=_WEIGHTS.get(term))) for term in (*_WEIGHTS, *numbered)
    }
    return create_model("WeightedKeys", __base__=AlphaBetaKeys, **weights)


class Heuristics:
    """A sum of terms. Alpha-Beta ignores `setHeuristics`, so they go to its constructor."""

    def __init__(self, ludii: Loader, terms: Iterable[Any]) -> None:
        self._ludii = ludii
        self._terms = list(terms) or [ludii[f"{_TERMS}.NullHeuristic"]()]

    @classmethod
    def weighted(cls, ludii: Loader, weights: Mapping[str, float]) -> "Heuristics":
        terms = [_term(ludii, key, weight) for key, weight in sorted(weights.items()) if weight]
        return cls(ludii, terms)

    @classmethod
    def read(cls, ludii: Loader, file: Path) -> "Heuristics":
        # Ludii's compiler for objects, unlike that for games, knows no comments.
        text = re.sub(r"//.*", "", file.read_text(encoding="utf-8-sig", errors="replace"))
        if (lists := len(re.findall(r"\(\s*heuristics\b", text))) > 1:
            raise SetupError(f"{file} holds {lists} lists of heuristics. Keep one.")
        try:
            with java_errors():
                report = ludii["main.grammar.Report"]()
                compiled = ludii["compiler.Compiler"].compileObject(text, _HEURISTICS, report)
        except JavaError:
            compiled = None  # Ludii's message says nothing of the text.
        if compiled is None or not len(compiled.heuristicTerms()):
            raise SetupError(
                f"Ludii finds no heuristics in {file}. It must be UTF-8 text, spelt as in: "
                "(heuristics { (material weight:1.0) (mobilitySimple weight:0.1) })"
            )
        for term in compiled.heuristicTerms():
            try:
                _heeded(float(term.weight()))
            except ValueError as error:
                raise SetupError(f"{file}: {' '.join(str(term).split())}: {error}.") from None
        return cls(ludii, compiled.heuristicTerms())

    def create_agent(self) -> Any:
        # A term keeps what it has learnt of a game, so each agent has its own.
        kind = self._ludii[f"{_TERMS}.HeuristicTerm"]
        terms = java("java.lang.reflect.Array").newInstance(kind, len(self._terms))
        for place, term in enumerate(self._terms):
            terms[place] = term.copy()
        return self._ludii["search.minimax.AlphaBetaSearch"](self._ludii[_HEURISTICS](terms))

    def apply_to(self, game: Any) -> bool:
        return all(term.isApplicable(game) and _has_regions(game, term) for term in self._terms)

    def variant(self) -> str:
        return f"alphabeta {sorted(str(term) for term in self._terms)}"


def _term(ludii: Loader, key: str, weight: float) -> Any:
    # `AIUtils.convertStringtoHeuristic` gives the wrong term for some names.
    numbered = _NUMBERED_TERM.fullmatch(key)
    kind = ludii[f"{_TERMS}.{numbered[1] if numbered else key}"]
    transformation = None
    arguments = [transformation, java("java.lang.Float")(weight)]
    if numbered:
        arguments.append(java("java.lang.Integer")(int(numbered[2])))
    (constructor,) = kind.class_.getConstructors()
    return kind(*arguments, *[None] * (constructor.getParameterCount() - len(arguments)))


def _has_regions(game: Any, term: Any) -> bool:
    """Whether the game has the very region that the term measures. Ludii asks only for any."""
    kind = term.getClass().getSimpleName()
    if kind not in ("RegionProximity", "PlayerRegionsProximity"):
        return True
    owners = {
        number: int(region.owner())
        for number, region in enumerate(game.equipment().regions())
        if game.distancesToRegions()[number] is not None
    }
    if kind == "RegionProximity":
        return int(private_field(type(term), "region").get(term)) in owners
    return int(private_field(type(term), "regionPlayer").get(term)) in owners.values()
