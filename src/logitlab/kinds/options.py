"""From a model's keys to what its solver is told."""

from dataclasses import fields

from logitlab.config.settings import Settings
from logitlab.core.solvers.base import Options
from logitlab.kinds.own_code import generator_of

_AS_GIVEN = {field.name for field in fields(Options)} - {"seed", "start", "generator"}


def options_of(settings: Settings, seed: int) -> Options:
    """Without the start, which depends on the rows."""
    solver, generator = settings.solver_listing, None
    if solver and solver.runs_users_code:
        generator = generator_of(settings.solver, settings.options)
    keys = {key: getattr(settings, key) for key in _AS_GIVEN}
    return Options(**keys, seed=seed, generator=generator)
