"""Where a dataset's rows come from: a file, a download, or a library."""

from dataclasses import dataclass
from pathlib import Path

from logitlab.config.experiment import SOURCE_KEYS, Experiment
from logitlab.errors import InputError, suggestion
from logitlab.urls import Url, is_url, shown


@dataclass(frozen=True)
class File:
    path: Path
    config_key: str  # such as datasets.loans.source

    def missing(self, path: Path) -> InputError:
        """The error if it is not at `path`, which has the prefix of a module."""
        hint = suggestion(path.name, [other.name for other in path.parent.glob("*")])
        hint = hint if hint.startswith("Did") else f"Relative paths start at {Path.cwd()}."
        return InputError(f"{self.config_key}: there is no file '{path}'. {hint}")


@dataclass(frozen=True)
class Download:
    url: Url
    sha256: str | None


def sources_of(experiment: Experiment, dataset: str) -> dict[str, File | Download]:
    """By the dataset's key. A built-in dataset needs neither."""
    spec, found = experiment.datasets[dataset], dict[str, File | Download]()
    for key, hash_key in SOURCE_KEYS.items():
        source, config_key = getattr(spec, key), f"datasets.{dataset}.{key}"
        if not source or source.startswith("builtin:"):
            continue
        if is_url(source):
            found[key] = Download(Url(source), getattr(spec, hash_key))
        elif "://" in source:
            raise InputError(f"{config_key}: only http and https are fetched, not {shown(source)}")
        else:
            found[key] = File(Path(source).expanduser(), config_key)
    return found
