"""Note that a run is under way, so that older results do not pass for its own."""

from pathlib import Path

from logitlab.pipeline.manifest import Manifest
from logitlab.pipeline.markers import mark_begun
from logitlab.pipeline.takeover import unlisted_files


def run(results: Path, begun: Path) -> None:
    manifest = Manifest(results)
    if older := unlisted_files(manifest):
        manifest.add({path: path for path in older})
    mark_begun(begun)
