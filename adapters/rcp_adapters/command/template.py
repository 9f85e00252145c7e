"""The user's command, split into arguments before any name is put into it."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from rcp_runner import SetupError

FIELDS = ("game", "agent", "seed", "number")
TOURNAMENT_FIELDS = (*FIELDS, "opponent", "seat")

_PLACEHOLDER = re.compile(rf"\{{({'|'.join(TOURNAMENT_FIELDS)})\}}")
_SCRIPT = re.compile(r"[^-].*\.(awk|bash|dll|jar|java|jl|[cm]?js|lua|php|pl|py|R|rb|sh|ts)")
_SHELL_OPERATORS = {"|", "||", "&&", "<", ">", ">>", "2>", "2>&1", "2>/dev/null", ">/dev/null"}


class Template:
    def __init__(self, command: str, fields: Sequence[str]) -> None:
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise SetupError(f"The command {command!r} cannot be read: {error}.") from None
        if not words:
            raise SetupError("The command is empty: name the program that plays a match.")
        for word in words:
            _check_word(word, fields)
        self.words = [str(Path.home()) + w[1:] if w.startswith("~/") else w for w in words]
        self.placeholders = {name for word in words for name in _PLACEHOLDER.findall(word)}

    def fill(self, values: Mapping[str, object]) -> list[str]:
        """The arguments. One pass, so that a name holding `{seed}` stays as it is."""
        return [
            _PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), word)
            for word in self.words
        ]

    def check_program(self, **values: str) -> None:
        """Refuse a missing program or script, so far as `values` settle which one is meant."""
        program, *arguments = self.fill(values)
        settled = [set(_PLACEHOLDER.findall(word)) <= set(values) for word in self.words]
        if settled[0] and not shutil.which(program):
            if not os.path.isfile(program):  # noqa: PTH113 (Path raises for a very long name)
                remedy = f"It is not on the PATH, nor a path from {Path.cwd()}."
            elif os.access(program, os.X_OK):
                remedy = f"Write ./{program}."
            else:
                remedy = "Make it executable (chmod +x), or put its interpreter before it."
            raise SetupError(f"The program {program!r} cannot be run. {remedy}")
        script = arguments[0] if arguments and settled[1] else ""
        # A game's or an agent's name may end like a script, and need not be a file.
        if script and _SCRIPT.fullmatch(self.words[1]) and not Path(script).exists():
            raise SetupError(f"The command's script {script!r} is not found from {Path.cwd()}.")

    def code_files(self, **values: str) -> list[Path]:
        """The arguments that are programs or scripts. Others may be files that it writes."""
        return [
            Path(word)
            for position, word in enumerate(self.fill(values))
            if (_SCRIPT.fullmatch(word) or (position == 0 and os.sep in word))
            and os.path.isfile(word)  # noqa: PTH113
        ]


def _check_word(word: str, fields: Sequence[str]) -> None:
    if word in _SHELL_OPERATORS:
        raise SetupError(f"The command is not run by a shell, so {word} cannot work: use a script.")
    braced = re.fullmatch(r"(?:[\w-]+=)?\{(\w+)\}", word)
    if braced and braced[1] not in fields:
        for nearest in get_close_matches(braced[1].lower(), fields, n=1, cutoff=0.75):
            raise SetupError(f"The command holds {{{braced[1]}}}. Did you mean {{{nearest}}}?")
