"""A whole formula: its left side, its variables, and the terms that they make."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache

from logitlab.config.formula.functions import OFFSET, checked, function_of
from logitlab.config.formula.syntax import Name, Node, Reader, columns_in, respelt, unexpected
from logitlab.errors import InputError
lazy from logitlab.config.formula.algebra import expanded

_JOINS = ("+", "-", "*", "/", ":", "^", "%in%")


@dataclass(frozen=True)
class Expansion:
    terms: list[tuple[Node, ...]]  # in R's order: main effects, then pairs, and so on
    offsets: list[Node]
    has_intercept: bool

    @cached_property
    def variables(self) -> list[Node]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def columns(self) -> list[str]:
        return columns_in(*self.variables, *self.offsets)


@dataclass(frozen=True)
class Formula:
    target: str | None
    right: tuple[Node | str, ...]  # variables, and the signs and numbers between them

    @property
    def columns(self) -> list[str]:
        """Those that its right side names."""
        return columns_in(*(part for part in self.right if not isinstance(part, str)))

    @property
    def has_dot(self) -> bool:
        return "." in self.right

    @cached_property
    def outline(self) -> Expansion:
        """What can be told without the data."""
        return self.expanded(["."], str)

    def expanded(self, dot: Sequence[str], spelling: Callable[[str], str]) -> Expansion:
        """With these columns for '.', and every name as `spelling` gives it."""
        numbers: dict[Node, int] = {}  # within a term, variables keep the order of first mention
        words, dotted = [], []
        for part in self.right:
            if part == ".":
                dotted = [numbers.setdefault(Name(name), len(numbers)) for name in dot]
            if isinstance(part, str):
                words.append("(.)" if part == "." else part)
            else:
                words.append(f"v{numbers.setdefault(respelt(part, spelling), len(numbers))}")
        found, has_intercept = expanded(" ".join(words), dotted)
        variables = list(numbers)
        terms = [tuple(variables[number] for number in term) for term in found]
        offsets = [term for term in terms if OFFSET in map(function_of, term)]
        if any(len(term) > 1 for term in offsets):
            raise InputError("an offset cannot be part of an interaction. Add it with '+'.")
        terms = [term for term in terms if term not in offsets]
        return Expansion(terms, [offset for (offset,) in offsets], has_intercept)


@contextmanager
def about(text: str | None) -> Iterator[None]:
    """Errors within name the formula, if there is one."""
    try:
        yield
    except InputError as error:
        if text is None or str(error).startswith("formula '"):
            raise
        raise InputError(f"formula '{text}': {error}") from None


@lru_cache(maxsize=1024)
def formula_from(text: str) -> Formula:
    reader, target = Reader(text), None
    if reader.peek().kind in ("name", "quoted") and reader.peek(1).text == "~":
        (target,) = columns_in(checked(reader.variable()))
    if reader.peek().text == "~":
        reader.take()
    formula = Formula(target, tuple(_right_side(reader)))
    outline = formula.outline
    if not (outline.terms or outline.has_intercept):
        raise InputError("it has neither a term nor an intercept, so there is nothing to fit.")
    return formula


def _right_side(reader: Reader) -> Iterator[Node | str]:
    """Terms and operators in turn."""
    depth, before = 0, "+"
    while True:
        while reader.peek().text == "(" or (reader.peek().text in ("+", "-") and before in "+-("):
            yield (before := reader.take().text)
            depth += before == "("
        token = reader.peek()
        if token.kind == "number" or before == "^":
            yield _number(reader, before, depth)
        elif token.text == ".":
            yield reader.take().text
        elif token.kind in ("name", "quoted"):
            yield checked(reader.variable())
        else:
            raise unexpected(token)
        while depth and reader.peek().text == ")":
            yield reader.take().text
            depth -= 1
        if (token := reader.peek()).kind == "end" and not depth:
            return
        if token.text == "~":
            raise InputError("the left side must be the name of the target, and nothing else.")
        if token.text not in _JOINS:
            raise unexpected(token)
        yield (before := reader.take().text)


def _number(reader: Reader, before: str, depth: int) -> str:
    text = reader.take().text
    is_power = before == "^" and text.isascii() and text.isdigit() and int(text) > 0
    is_alone = before in "+-" and not depth and reader.peek().text in ("+", "-", "")
    if not (is_power or (is_alone and text in ("0", "1"))):
        raise InputError(
            f"'{text}' cannot stand there. Put arithmetic inside I(), as in I(x^0.5). Outside it, "
            "'^2' crosses terms, and '- 1' or '+ 0' outside any brackets removes the intercept."
        )
    return str(int(text))
