"""The values of `solver`."""

from dataclasses import dataclass

from logitlab.catalogue.listing import Listing

ITERATIVE = ("max_iter", "tol", "start")
BY_ROW = (*ITERATIVE, "max_updates", "trace", "learning_rate", "shuffle")


@dataclass(frozen=True)
class SolverListing(Listing):
    keys: tuple[str, ...] = ITERATIVE  # those that it takes
    takes_l1: bool = False
    shares_starts: bool = False  # the points of a path are fitted, and cached, together
    is_by_row: bool = False
    needs_least_squares: bool = False
    follows_tangents: bool = False
    runs_users_code: bool = False


SOLVERS = {
    "auto": SolverListing("core.solvers.auto:AUTO", takes_l1=True, shares_starts=True),
    "gd": SolverListing("core.solvers.gd:GD", (*ITERATIVE, "learning_rate", "step"), takes_l1=True),
    "sgd": SolverListing(
        "core.solvers.sgd:SGD",
        (*BY_ROW, "batch_size", "schedule", "average"),
        is_by_row=True,
    ),
    "newton": SolverListing(
        "core.solvers.newton:NEWTON",
        (*ITERATIVE, "line_search"),
        takes_l1=True,
        follows_tangents=True,
    ),
    "lbfgs": SolverListing("core.solvers.lbfgs:LBFGS"),
    "normal": SolverListing("core.solvers.least_squares:NORMAL", (), needs_least_squares=True),
    "qr": SolverListing("core.solvers.least_squares:QR", (), needs_least_squares=True),
}
# Any FILE.py:NAME.
OWN = SolverListing(
    "core.solvers.own:OWN", (*ITERATIVE, "options"), takes_l1=True, runs_users_code=True
)
