"""What every report can do: print, display in a notebook, and give its tables."""

import dataclasses
import html
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from ._values import Estimate, read, whole

if TYPE_CHECKING:
    import pandas

Row: TypeAlias = dict[str, Any]

#: The most letters that a notebook is given.
_DISPLAYED = 200_000
_STYLE = """<style>
.lucksmith.lucksmith :is(td, th) { text-align: left; padding: 0.15em 0.6em; }
.lucksmith.lucksmith .number { text-align: right; font-variant-numeric: tabular-nums; }
.lucksmith.lucksmith table { margin: 0.8em 0; }
.lucksmith .strong, .lucksmith dt { font-weight: bold; }
.lucksmith.lucksmith dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.2em 1em; margin: 0.8em 0; }
.lucksmith.lucksmith :is(dt, dd) { float: none; width: auto; margin: 0; padding: 0; }
</style>"""


@dataclass(frozen=True, repr=False)
class ReportMethods:
    """All of a report but the keys of its JSON, which its generated class adds."""

    #: What `--json` prints.
    json: str = field(init=False, compare=False)
    _text: str = field(init=False, compare=False)
    _html: str = field(init=False, compare=False)

    #: For the path of each table, the headings of its keys and then that of its values. The first table is the main one.
    _TABLES: ClassVar[dict[str, tuple[str, ...]]]

    @classmethod
    def _of(cls, reply: tuple[str, str, str]) -> Self:
        report = read(cls, json.loads(reply[0], parse_int=whole))
        vars(report).update(zip(("json", "_text", "_html"), reply, strict=True))
        return report

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        return str(self) if len(self._text) <= _DISPLAYED else f"{self._text[:2000]}\n...\n{self._text[-2000:]}"

    def _repr_html_(self) -> str:
        body = self._html if len(self._html) <= _DISPLAYED else f"<pre>{html.escape(repr(self))}</pre>"
        # Without these classes, a notebook takes text between dollar signs for mathematics.
        return f'<div class="lucksmith tex2jax_ignore mathjax_ignore">{_STYLE}{body}</div>'

    def table(self, name: str | None = None) -> list[Row]:
        """The rows of the main table, or of another such as `"pairs"`. Their numbers are floats, to plot and to add up.

        It is empty if the report lacks that part, as odds have no `total` unless they are for `n` outputs.
        """
        name = name or next(iter(self._TABLES))
        if name not in self._TABLES:
            raise ValueError(f"there is no table {name!r}, only {', '.join(map(repr, self._TABLES))}")
        return list(self._rows(name))

    def to_pandas(self, name: str | None = None) -> "pandas.DataFrame":
        """The same table as a data frame."""
        import pandas

        return pandas.DataFrame(self.table(name))

    def _rows(self, name: str) -> Iterator[Row]:
        part: Any = self
        for step in name.split("."):
            part = getattr(part, step, None)
        return rows(part, self._TABLES[name]) if part else iter(())


def rows(part: Any, headings: tuple[str, ...]) -> Iterator[Row]:
    """A row for each value within nested dicts and lists. Positions count from 1, and other indices from 0."""
    first, *rest = headings
    if not rest:
        yield from (cells(first, part) for part in (part if first == "" and isinstance(part, list) else [part]))
        return
    for key, inner in part.items() if isinstance(part, dict) else enumerate(part, int(first == "position")):
        yield from ({first: key} | row for row in rows(inner, tuple(rest)))


def cells(heading: str, value: Any) -> Row:
    """A record has a column for each of its fields, and an estimate has two more for its interval."""
    if dataclasses.is_dataclass(value) or isinstance(value, dict):
        fields = value if isinstance(value, dict) else vars(value)
        prefix = f"{heading}." if heading not in ("", "output") else ""
        return {
            key: cell for name, own in fields.items() for key, cell in cells(prefix + name.rstrip("_"), own).items()
        }
    if isinstance(value, Estimate):
        return {heading: float(value), f"{heading}.low": value.low, f"{heading}.high": value.high}
    return {heading: float(value) if isinstance(value, Fraction) else value}
