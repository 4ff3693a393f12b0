"""The package's keywords, against the schema that is derived from the Rust types."""

import inspect
import json
from pathlib import Path

import pytest

import lucksmith

REQUEST = json.loads((Path(__file__).parents[2] / "schema" / "request.json").read_bytes())["definitions"]

QUESTIONS = {
    name: REQUEST[options["$ref"].split("/")[-1]]["properties"]
    for question in REQUEST["Question"]["oneOf"]
    for name, options in question["properties"].items()
    # Python asks for one plan at a time.
    if "$ref" in options and name != "plans"
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_option_is_a_keyword_with_the_same_default(name):
    function = getattr(lucksmith.Game, name, None) or getattr(lucksmith, name)
    defaults = {key.rstrip("_"): keyword.default for key, keyword in inspect.signature(function).parameters.items()}
    for option, schema in QUESTIONS[name].items():
        expected = schema.get("default")
        assert defaults[option] in ([(), None] if expected == [] else [expected]), option
