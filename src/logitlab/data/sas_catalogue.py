"""Where the value labels of a SAS file are. The workflow asks too, so it imports no NumPy."""

from pathlib import Path

_SUFFIX = ".sas7bcat"


def is_catalogue(name: str) -> bool:
    return name.lower().endswith(_SUFFIX) and not Path(name).name.startswith(".")


def catalogue_beside(path: Path) -> Path | None:
    """The one that is named like the file, or else SAS's default, formats.sas7bcat."""
    name = path.name.lower()
    if not (stems := [name.rpartition(x)[0] for x in (".sas7bdat", ".xpt") if x in name]):
        return None
    nearby = {other.name.lower(): other for other in sorted(path.parent.glob("*"))}
    return nearby.get(stems[0] + _SUFFIX) or nearby.get("formats" + _SUFFIX)
