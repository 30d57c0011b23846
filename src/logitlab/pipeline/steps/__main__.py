"""Run one job: python -m logitlab.pipeline.steps STEP --NAME PATH... --log PATH <<< JSON."""

import atexit
import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from logitlab.errors import REPORTED
from logitlab.failures import EXPECTED, died, explained
from logitlab.urls import handed_over, without_secrets

Files = dict[str, list[Path]]  # by the name of the argument


def main(step: str, words: list[str], arguments: dict[str, Any]) -> int:
    """Fork, so that a job which the system ends for want of memory can still say so."""
    files = _by_flag(words)
    (log,) = files.pop("log")
    if not (child := os.fork()):
        gc.set_threshold(50_000)  # imports make many objects and no garbage
        _leave(run_step(step, log, files, arguments))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the child too
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status in (0, REPORTED):
        return status
    if -status == signal.SIGTERM:
        return _fail(log, arguments, f"the {step} job was cancelled, or ran out of time.")
    how = f"by {signal.Signals(-status).name}" if status < 0 else f"with status {status}"
    return _fail(log, arguments, died(f"the {step} job ended {how}", -status == signal.SIGKILL))


def run_step(step: str, log: Path, files: Files, arguments: dict[str, Any]) -> int:
    """Call the step's `run`, and turn what it raises into a message."""
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("w", encoding="utf-8") as file, redirect_stdout(file):
            print(json.dumps({"step": step} | arguments, ensure_ascii=False), flush=True)
            run = import_module(f"logitlab.pipeline.steps.{step}").run
            run(**_as_annotated(run, files), **arguments)
    except EXPECTED as error:
        return _fail(log, arguments, explained(error))
    except KeyboardInterrupt:
        return _fail(log, arguments, f"the {step} job was interrupted.")
    except Exception:
        return _fail(log, arguments, f"this is a bug.\n{without_secrets(traceback.format_exc())}")
    return 0


def _leave(status: int) -> NoReturn:
    """Skip the interpreter's teardown, in which a late thread of Arrow's can abort the job."""
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)


def _fail(log: Path, arguments: dict[str, Any], message: str) -> int:
    for url in handed_over().values():
        message = url.hidden_in(message)
    where = ", ".join(f"{key} {arguments[key]}" for key in ("dataset", "model") if key in arguments)
    print(f"Error{f' in {where}' if where else ''}: {message}", file=sys.stderr)
    with suppress(OSError), log.open("a", encoding="utf-8") as file:  # the disk may be full
        print(message, file=file)
    return REPORTED


def _by_flag(words: list[str]) -> Files:
    files: Files = {}
    for word in words:
        if word.startswith("--") and (name := word[2:].replace("-", "_")).isidentifier():
            paths = files[name] = []
        elif word:
            paths.append(Path(word))
    return files


def _as_annotated(run: Callable[..., None], files: Files) -> dict[str, Any]:
    """A list where `run` takes one, else the path, or None if the flag has none."""
    return {
        name: paths if run.__annotations__[name] == list[Path] else next(iter(paths), None)
        for name, paths in files.items()
    }


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:], json.load(sys.stdin)))
