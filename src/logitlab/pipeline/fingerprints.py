"""Hashes of what a step's result depends on: its code, its libraries and its data."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from logitlab.files import digest, sha256_of

_PACKAGE = Path(__file__).parent.parent
_EVERYWHERE = (
    *("archives.py", "arrays.py", "errors.py", "files.py", "grouping.py", "limits.py"),
    "config/schema.py",
)
_READING = ("data", "spark", "config/dataset.py", "config/formula", "core/rows.py", "urls.py")
_FITTING = (
    *("core", "inference", "kinds", "models", "records", "selection/paths.py", "spark/blocks.py"),
    *("catalogue/families.py", "catalogue/kinds.py", "catalogue/solvers.py"),
    *("config/settings.py", "config/grid.py", "config/sweep.py", "data/store.py"),
    *("pipeline/prepared.py", "pipeline/recording.py", "pipeline/cache.py"),
    *("pipeline/model_files.py", "config/formula", "data/formula", "data/encoder.py"),
    *("config/own.py", "config/start.py"),
    *("data/plain.py", "data/pool.py", "data/column_files.py"),
)
_SCORING = ("scoring", "catalogue/metrics.py")
_PARSERS = ("chardet", "clevercsv", "pandas", "pyarrow", "pyreadstat", "pyspark", "python-calamine")
_RENDERERS = ("contourpy", "fonttools", "kiwisolver", "matplotlib", "pillow")

# For each step: the sources besides steps/<step>.py, and the libraries. What an earlier step
# depends on reaches the later ones through its files.
STEPS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "load": (_READING, ("numpy", "scipy", "scikit-learn", "statsmodels", "pydantic", *_PARSERS)),
    "split": (_READING, ("numpy", "scipy", "formulaic", *_PARSERS)),
    "fit": (_FITTING, ("numpy", "scipy", "numba", "llvmlite", "msgspec", "pydantic", "formulaic")),
    "select": ((*_SCORING, "selection", "pipeline/cross_validation.py"), ()),
    "score": ((*_SCORING, "report/predictions.py", "report/text.py"), ("pyarrow",)),
    "check": (("verify",), ("statsmodels",)),
    "figures": (("report/figures", "report/store", "config/style.py"), _RENDERERS),
    "report": (
        ("report/page", "report/store", "report/tables"),
        ("jinja2", "markupsafe", "pyyaml", "python-docx"),
    ),
}
LIBRARIES = sorted({name for _, names in STEPS.values() for name in names} | {"snakemake"})


@cache
def code_of(step: str) -> str:
    sources, libraries = STEPS[step]
    places = [_PACKAGE / place for place in (*_EVERYWHERE, *sources)]
    places += _PACKAGE.glob(f"pipeline/steps/{step}.py")
    return digest([list(map(content_of, places)), list(map(version_of, libraries))])


def all_code() -> str:
    return content_of(_PACKAGE)


@cache
def version_of(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:  # pyspark is optional
        return None


def content_of(path: Path) -> str:
    """The hash of a file, or of the files in a folder. Touching or moving leaves it as it is."""
    if path.is_dir():
        inside = (p for p in sorted(path.iterdir()) if p.name != "__pycache__")
        return digest({p.name: content_of(p) for p in inside if not p.name.startswith(".")})
    status = path.stat()
    return _hashed(path, status.st_ino, status.st_size, status.st_ctime_ns)


@cache
def _hashed(path: Path, *state: int) -> str:
    """A file is read once in a run, unless a rule rewrites it meanwhile."""
    return sha256_of(path)


def listing_of(path: Path) -> str:
    """For data too large to read at every start: the names, sizes and times of its files."""
    path.stat()  # raises if it is not there yet
    files = (p for p in sorted((path, *path.rglob("*"))) if p.is_file())
    return digest([(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files])
