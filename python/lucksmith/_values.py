"""The numbers and values within reports, and how each is read from JSON."""

import dataclasses
import re
import types
import typing
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Self, TypeAlias, TypeVar

_T = TypeVar("_T")


class Estimate(float):
    """A number that was sampled, with its 95% interval. A chance too small to work out has bounds here too."""

    __module__ = "lucksmith"
    low: float
    high: float

    def __new__(cls, value: float, low: float, high: float) -> Self:
        self = super().__new__(cls, value)
        self.low, self.high = low, high
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[float, float, float]]:
        return type(self), (float(self), self.low, self.high)

    def __repr__(self) -> str:
        return f"Estimate({float(self):.6g}, low={self.low:.6g}, high={self.high:.6g})"


def whole(digits: str) -> int:
    """`int` alone refuses over 4,300 digits, which a period or a fraction may have."""
    return int(digits) if len(digits) < 600 else int(Decimal(digits))


def _number(quantity: dict[str, Any]) -> Fraction | float:
    if "exact" in quantity:
        numerator, _, denominator = quantity["exact"].partition("/")
        return Fraction(whole(numerator), whole(denominator or "1"))
    value = float("nan" if quantity["value"] is None else quantity["value"])
    return Estimate(value, quantity["low"], quantity["high"]) if "low" in quantity else value


def _unspelt(text: str | list[str]) -> object:
    """A number or a bool from its text. A name or a record stays text."""
    if isinstance(text, list):
        return [_unspelt(cell) for cell in text]
    if re.fullmatch(r"-?(\d+|0x[\dA-F]+)", text):
        return int(text, 16 if "x" in text else 10)
    if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", text):
        return float(text)
    return {"true": True, "false": False}.get(text, text)


def _seed(text: str | list[str]) -> object:
    """A seed that is a number is always in hex, so `"00123"` is one that is text."""
    return _unspelt(text) if isinstance(text, list) or re.fullmatch(r"-?0x[\dA-F]+", text) else text


#: A `Fraction` if it was worked out as one, an `Estimate` if it was sampled, and else a float.
Number: TypeAlias = Annotated[Fraction | float, _number]
#: A member of an enum by its name, a number or a bool, a list, or a record as a dict.
Value: TypeAlias = Any
#: The same as the key of a dict, where a record is its text.
Output: TypeAlias = Annotated[Any, _unspelt]
#: A number, a list of them, or the text of a seed that is text.
Seed: TypeAlias = Annotated[Any, _seed]
#: A variable: a number, a list of them, or else its text.
Bits: TypeAlias = Annotated[Any, _unspelt]


def _same(value: object) -> object:
    return value


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        return typing.cast("Callable[[Any], Any]", parts[1])
    if origin in (typing.Union, types.UnionType):
        return lambda value: None if value is None else _reader(parts[0])(value)
    if origin is list:
        item = _reader(parts[0])
        return lambda values: list(values or ()) if item is _same else [item(value) for value in values or ()]
    if origin is dict:
        key, item = map(_reader, parts)
        return lambda pairs: {key(name): item(value) for name, value in (pairs or {}).items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind, include_extras=True)
        # A field such as `from_` has a keyword for its key.
        fields = [
            (own.name, own.name.rstrip("_"), _reader(hints[own.name])) for own in dataclasses.fields(kind) if own.init
        ]
        return lambda keys: kind(**{name: read(keys.get(key)) for name, key, read in fields})
    return _same


def read(kind: type[_T], value: object) -> _T:
    """Turns JSON into a value of some type. A key that is left out stands for `None`, or for an empty list or dict."""
    return typing.cast("_T", _reader(typing.cast("Any", kind))(value))
