"""Tests of many texts at once, each giving a mask."""

import pyarrow as pa
import pyarrow.compute as pc

from logitlab.arrays import Array


def among(texts: pa.Array, choices: set[str]) -> Array:
    return pc.is_in(texts, pa.array(list(choices), texts.type)).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
