"""The functions that a formula may call, and the arguments that each takes."""

from dataclasses import dataclass
from functools import lru_cache

from logitlab.config.formula.syntax import (
    Call,
    Constant,
    Node,
    Operation,
    Reader,
    columns_in,
    unexpected,
)
from logitlab.errors import InputError, listing
from logitlab.limits import MAX_POLYNOMIAL_DEGREE

# Each function's arguments after the first, in R's order.
ROW_BY_ROW: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("I", "sqrt", "exp", "abs", "log2", "log10", "log1p"), ()),
    "log": ("base",),
}
FACTORS: dict[str, tuple[str, ...]] = dict.fromkeys(("factor", "as.factor", "C"), ())
BASES: dict[str, tuple[str, ...]] = {
    "poly": ("degree", "raw"),
    "bs": ("df", "knots", "degree", "intercept", "Boundary.knots"),
    "ns": ("df", "knots", "intercept", "Boundary.knots"),
}
OFFSET = "offset"
_FUNCTIONS = ROW_BY_ROW | FACTORS | BASES | {OFFSET: ()}
_MOST = {"df": 200, "degree": MAX_POLYNOMIAL_DEGREE}


@dataclass(frozen=True)
class Arguments:
    x: Node
    base: float | None = None
    df: int | None = None
    degree: int | None = None
    knots: tuple[float, ...] | None = None
    boundary: tuple[float, ...] | None = None
    raw: bool = False
    intercept: bool = False


@lru_cache(maxsize=4096)
def variable_from(text: str) -> Node:
    """A column or a function of columns, checked."""
    reader = Reader(text)
    node = reader.variable()
    if reader.peek().kind != "end":
        raise unexpected(reader.peek())
    return checked(node)


def checked(node: Node) -> Node:
    _check(inner_of(node))
    if not columns_in(node):
        raise InputError(f"{node} uses no column.")
    return node


def function_of(node: Node) -> str:
    return node.function if isinstance(node, Call) else ""


def inner_of(node: Node) -> Node:
    """What a factor, a basis or an offset is made of. Any other variable is its own."""
    is_made = isinstance(node, Call) and node.function not in ROW_BY_ROW
    return arguments_of(node).x if isinstance(node, Call) and is_made else node


def arguments_of(call: Call) -> Arguments:
    """Matched as R does: by keyword, and the rest by position."""
    if call.function not in _FUNCTIONS:
        known = listing(_FUNCTIONS, len(_FUNCTIONS))
        raise InputError(f"'{call.function}' is not a function of formulas. These are: {known}.")
    names, keywords = ("x", *_FUNCTIONS[call.function]), [key for key in call.keywords if key]
    if len(call.operands) > len(names) or len({*keywords} & {*names}) < len(keywords):
        raise InputError(f"{call}: {call.function} takes only {listing(names)}, each once.")
    free = (name for name in names if name not in keywords)
    given = {key or next(free): x for key, x in zip(call.keywords, call.operands, strict=True)}
    if "x" not in given:
        raise InputError(f"{call} needs a column.")
    knots, boundary = (_numbers(call, key, given) for key in ("knots", "Boundary.knots"))
    if boundary is not None and not len(boundary) == len({*boundary}) == 2:
        raise InputError(f"{call}: Boundary.knots must be two numbers, such as c(0, 100).")
    base = _numbers(call, "base", given)
    if base is not None and (len(base) != 1 or base[0] <= 0 or base[0] == 1):
        raise InputError(f"{call}: the base must be a number above 0, and not 1.")
    df, degree = (_count(call, key, given) for key in ("df", "degree"))
    raw, intercept = (_flag(call, key, given) for key in ("raw", "intercept"))
    return Arguments(
        given["x"], base[0] if base else None, df, degree, knots, boundary, raw, intercept
    )


def constants_in(node: Node) -> list[float | str] | None:
    """The values of a constant or of c(...); None if it is anything else."""
    match node:
        case Constant(value):
            return [value]
        case Operation("-", (Constant(float(value)),)):
            return [-value]
        case Call("c", operands):
            found = [constants_in(operand) for operand in operands]
            return None if None in found else [value for some in found for value in some or ()]
    return None


def _check(node: Node) -> None:
    if isinstance(node, Call):
        inner = arguments_of(node).x
        if node.function not in ROW_BY_ROW:
            raise InputError(f"{node} cannot stand inside another function.")
        _check(inner)
    elif isinstance(node, Operation):
        is_among = node.sign == "%in%"
        if is_among and constants_in(node.operands[1]) is None:
            raise InputError(f"{node}: %in% needs values on its right, such as c(1, 2).")
        for operand in node.operands[:1] if is_among else node.operands:
            _check(operand)


def _numbers(call: Call, key: str, given: dict[str, Node]) -> tuple[float, ...] | None:
    if key not in given:
        return None
    values = constants_in(given[key])
    if values is None or not all(isinstance(value, float) for value in values):
        raise InputError(f"{call}: {key} must be given in numbers, not as {given[key]}.")
    return tuple(sorted(map(float, values)))


def _count(call: Call, key: str, given: dict[str, Node]) -> int | None:
    if (values := _numbers(call, key, given)) is None:
        return None
    if len(values) != 1 or not (values[0].is_integer() and 1 <= values[0] <= _MOST[key]):
        raise InputError(f"{call}: {key} must be a whole number from 1 to {_MOST[key]}.")
    return int(values[0])


def _flag(call: Call, key: str, given: dict[str, Node]) -> bool:
    node = given.get(key, Constant(False))
    if not (isinstance(node, Constant) and isinstance(node.value, bool)):
        raise InputError(f"{call}: {key} must be TRUE or FALSE.")
    return node.value
