"""The result of `compare` and `tune`."""

from dataclasses import dataclass
from typing import Any

from joust._protocol import Scalar

_TABLES = ("standings", "pairings", "candidates")


@dataclass(frozen=True, repr=False)
class Report:
    """What a run has shown. It prints as `joust run` does, and a notebook draws it."""

    summary: dict[str, Any]
    """The object that `--json` prints."""
    passed: bool
    """Whether an SPRT accepted H1. Without one, whether the first engine is the `winner`."""
    _text: str
    _html: str

    @property
    def winner(self) -> str | None:
        """The name of the engine that is shown to be stronger than each of the others."""
        name: str | None = self.summary["winner"]
        return name

    @property
    def recommended(self) -> dict[str, Scalar] | None:
        """After tuning, the value to use for each option."""
        values: dict[str, Scalar] | None = self.summary.get("recommended")
        return values

    def table(self, name: str | None = None) -> Any:
        """The `standings`, the `pairings` or a tuning's `candidates`, as a `pandas.DataFrame`.

        The default is the candidates where there are any, and otherwise the standings.
        """
        names = [each for each in _TABLES if each in self.summary]
        name = name or ("candidates" if "candidates" in names else "standings")
        if name not in names:
            raise ValueError(f"there is no table {name!r}; this result has {', '.join(names)}")
        import pandas

        return pandas.json_normalize(self.summary[name])

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        return self._html
