from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Self, TypeAlias, final

_Keywords: TypeAlias = Mapping[str, object]
# A report as JSON, as text and as HTML.
_Reply: TypeAlias = tuple[str, str, str]

VERSION: str

@final
class Text:
    def __new__(cls, name: str, text: str) -> Self: ...
    @staticmethod
    def open(path: str | PathLike[str]) -> Text: ...
    @staticmethod
    def read(name: str, bytes: bytes) -> Text: ...
    @staticmethod
    def typed_or_named(name: str, word: str) -> Text: ...
    def pick(self, column: str | None, only: Sequence[str]) -> Text: ...

@final
class Model:
    def __new__(cls, name: str, text: str, variant: str | None = None) -> Self: ...
    @staticmethod
    def open(model: str) -> Model: ...
    def choose(
        self, choices: _Keywords, params: Sequence[tuple[str, Text | str]], rom: str | PathLike[str] | None
    ) -> Model: ...

def ask(question: Mapping[str, _Keywords], models: Sequence[Model], given: _Keywords, /) -> _Reply: ...
