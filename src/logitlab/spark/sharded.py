"""What is known of all rows of a source, once it has been rewritten as shards."""

from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from logitlab.data.contract import Contract
from logitlab.data.offsets import Offset
from logitlab.errors import Finding
from logitlab.files import read_json, write_json

VECTOR = "features"


@dataclass(frozen=True)
class Sharded:
    contract: Contract  # how each feature is read; its means and shares are not the training rows'
    reference_levels: dict[str, str]
    target: str
    task: str
    classes: list[str]
    rows_read: int
    findings: list[Finding]
    shards: int
    offsets: tuple[Offset, ...] = ()

    def save(self, folder: Path) -> None:
        write_json(folder / "table.json", asdict(self))

    @staticmethod
    def open(folder: Path) -> Sharded:
        return TypeAdapter(Sharded).validate_python(read_json(folder / "table.json"))
