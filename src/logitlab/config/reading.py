"""Reading config files as people type them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from logitlab.config.experiment import Experiment, experiment_from, folder_name
from logitlab.errors import InputError

# Here `null` is a word from the data. Elsewhere it leaves a key at its default.
_LISTS_OF_TEXT = (
    "missing_values",
    "classes",
    "features",
    "drop",
    "categorical",
    "datasets",
    "unpenalised",
)


class _AsTyped(yaml.SafeLoader):
    """Leaves values as text, for their keys to interpret: `no` is a label, and `1e-3` a number."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, rule) for tag, rule in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
        if first != "N"  # NULL is a word of databases
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                problem = f"the key '{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        for key, value in node.value:
            is_listed = key.value in _LISTS_OF_TEXT and isinstance(value, yaml.SequenceNode)
            scalars = value.value if is_listed else [value] * (key.value == "missing_values")
            for word in (x for x in (key, *scalars) if x.value == "null"):
                word.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def read_config(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        # Text copied from a web page has no-break spaces where YAML needs plain ones.
        given = yaml.load(text.replace("\u00a0", " "), _AsTyped)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError, yaml.reader.ReaderError:
        raise InputError(f"{path} is not plain UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        advice = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        advice += " Put an address in quotes." if "got '?'" in str(error.problem) else ""
        raise InputError(f"{path}, line {line}: {error.problem}.{advice}") from None
    if not isinstance(given, dict):
        raise InputError(f"{path} holds no keys. It needs at least 'datasets'.")
    return given


def read_experiment(
    paths: Sequence[Path], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """Later files, then `overrides`, are merged into the first. The last file gives the name.

    The config in a results folder is that experiment's, and must not replace the default one's.
    """
    last = paths[-1].resolve()
    is_resolved = last.name == "config.yaml" and last.with_name("provenance.json").exists()
    stem = folder_name(last.parent.name if is_resolved else paths[-1].stem)
    given: dict[str, Any] = {"name": "default" if stem == "config" else stem}
    for layer in (*map(read_config, paths), overrides or {}):
        given = _merged(given, layer)
    try:
        return experiment_from(given)
    except InputError as error:
        raise InputError(f"{paths[-1].name}: {error}") from None


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    return {**base, **{key: _merged(base.get(key), value) for key, value in over.items()}}
