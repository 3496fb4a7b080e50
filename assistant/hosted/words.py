"""The word lists in `prompts/hosted.toml`."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(tomllib.loads((files("prompts") / "hosted.toml").read_text(encoding="utf-8"))[name].split())
