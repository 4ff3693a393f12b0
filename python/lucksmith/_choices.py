"""How a game is played, and how the work is done. Every question takes these, beside its own keywords."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, cast

from . import _spelling
from ._native import Model
from ._spelling import Path


class Speed(TypedDict, total=False):
    """None of these changes an answer, except that too little memory makes it partial."""

    threads: int
    engine: str
    #: In bytes.
    memory: int


class Common(Speed, total=False):
    """What every question takes, even one that is about no game."""

    #: Whether a report prints every detail. Its data always has everything.
    full: bool


class Choices(Common, total=False):
    """Each is named after its flag, and takes that flag's text too."""

    variant: str | None
    #: A value for each param, or a `pathlib.Path` to read it from.
    set: Mapping[str, Any]
    #: A value, a `range` or `"any"`, or a dict with one of those for each seed's name.
    seed: Any
    gap: int | range | str | None
    gaps: Iterable[int | range | str] | str | None
    event: str | None
    events: Iterable[str] | str | None
    #: The output that is asked about, if the model has several.
    output: str | None
    rom: Path | None
    #: The fields of a record that a report prints.
    fields: Iterable[str] | str | None


def checked(given: Mapping[str, object], known: Iterable[str] = Choices.__optional_keys__) -> dict[str, Any]:
    for name in given.keys() - set(known):
        hints = "".join(f"; did you mean {own!r}?" for own in difflib.get_close_matches(name, known, 1))
        raise TypeError(f"unexpected keyword argument {name!r}{hints}")
    return dict(given)


def merged(earlier: Choices, later: Choices) -> Choices:
    """A later choice takes the place of an earlier one. Params and named seeds do so one by one."""
    old, new = dict(earlier), checked(later)
    if not isinstance(new.get("set", {}), Mapping):
        raise TypeError("`set` has to be a dict, as in set={'board': 3}")
    for name in ("set", "seed"):
        before, after = old.get(name), new.get(name)
        if isinstance(after, Mapping):
            new[name] = {**(before if isinstance(before, Mapping) else {}), **after}
    for name in ("gaps", "events"):
        if new.get(name) is not None:
            new[name] = _spelling.listed(new[name])
    if isinstance(fields := new.get("fields"), str):
        new["fields"] = [name.strip() for name in fields.split(",")]
    elif fields is not None:
        new["fields"] = list(fields)
    if "event" in new or "events" in new:
        old.pop("event", None)
        old.pop("events", None)
    return cast("Choices", old | new)


def played(model: Model, choices: Choices) -> Model:
    """The model with those choices made."""
    gap = choices.get("gap")
    plain = {name: choices.get(name) for name in ("variant", "gaps", "event", "events", "output")}
    plain |= {"seed": _spelling.named(choices.get("seed")), "gap": None if gap is None else _spelling.spelt(gap)}
    params = [(name, _spelling.param(value)) for name, value in choices.get("set", {}).items()]
    return model.choose(plain, params, choices.get("rom"))
