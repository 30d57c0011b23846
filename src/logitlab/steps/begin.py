"""Note that a run is under way, so that older results do not pass for its own."""

from pathlib import Path

from logitlab.experiment.manifest import Manifest
from logitlab.experiment.markers import mark_begun
from logitlab.experiment.takeover import unlisted_files


def run(results: Path, begun: Path) -> None:
    manifest = Manifest(results)
    if older := unlisted_files(manifest):
        manifest.add({path: path for path in older})
    mark_begun(begun)
