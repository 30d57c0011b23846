"""R's expressions as trees, and those trees as the text by which terms are named."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from logitlab.errors import InputError

_LETTER = r"[A-Za-z_]|[^\x00-\x7f\s]"
_NAME = rf"(?:{_LETTER}|\.(?!\d))(?:{_LETTER}|[\d.])*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|(?P<name>{_NAME})
    |(?P<quoted>`(?:[^`\\]|\\.)+`)|(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign>\*\*|%in%|[<>=!]=|[-+*/^:~(),<>=!&|])|(?P<other>\S))""",
    re.VERBOSE,
)
_TRUTHS = {"TRUE": True, "FALSE": False}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# How tightly each operator holds its operands.
_INFIX = {"|": 1, "&": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_INFIX |= {"%in%": 7, "^": 9}
_PREFIX = {"!": 3, "-": 8, "+": 8}
_MOST_OPERANDS = 200  # in one expression, which keeps its tree within Python's recursion limit


@dataclass(frozen=True)
class Name:
    column: str

    def __str__(self) -> str:
        is_bare = re.fullmatch(_NAME, self.column) and self.column not in (".", *_TRUTHS)
        return self.column if is_bare else _quoted(self.column, "`")


@dataclass(frozen=True)
class Constant:
    value: float | bool | str

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return _quoted(self.value, '"')
        is_truth = isinstance(self.value, bool)
        return str(self.value).upper() if is_truth else repr(self.value).removesuffix(".0")


@dataclass(frozen=True)
class Operation:
    sign: str  # "(" for brackets
    operands: tuple[Node, ...]

    def __str__(self) -> str:
        if len(self.operands) == 1:
            return f"{self.sign}{self.operands[0]}{')' * (self.sign == '(')}"
        return (self.sign if self.sign in "^/" else f" {self.sign} ").join(map(str, self.operands))


@dataclass(frozen=True)
class Call:
    function: str
    operands: tuple[Node, ...]
    keywords: tuple[str, ...]  # of each operand; empty for one that is given by position

    def __str__(self) -> str:
        pairs = zip(self.keywords, self.operands, strict=True)
        return f"{self.function}({', '.join(f'{k}={x}' if k else str(x) for k, x in pairs)})"


Node = Name | Constant | Operation | Call


def parts_of(node: Node) -> Iterator[Node]:
    """The node and all below it, from left to right."""
    yield node
    for operand in node.operands if isinstance(node, Operation | Call) else ():
        yield from parts_of(operand)


def columns_in(*nodes: Node) -> list[str]:
    names = (part.column for node in nodes for part in parts_of(node) if isinstance(part, Name))
    return list(dict.fromkeys(names))


def respelt(node: Node, spelling: Callable[[str], str]) -> Node:
    if isinstance(node, Operation | Call):
        return replace(node, operands=tuple(respelt(x, spelling) for x in node.operands))
    return Name(spelling(node.column)) if isinstance(node, Name) else node


class Token(NamedTuple):
    kind: str
    text: str


class Reader:
    """Goes through a text from left to right."""

    def __init__(self, text: str) -> None:
        found = (Token(str(x.lastgroup), x[0].strip()) for x in _TOKEN.finditer(text.strip()))
        self._left = [Token("sign", "^") if x.text == "**" else x for x in found][::-1]
        self._operands = 0

    def peek(self, skipped: int = 0) -> Token:
        return self._left[-1 - skipped] if skipped < len(self._left) else Token("end", "")

    def take(self, expected: str | None = None) -> Token:
        if (token := self.peek()).kind == "end" or expected not in (None, token.text):
            raise unexpected(token)
        return self._left.pop()

    def variable(self) -> Node:
        """A column, or a function with its arguments."""
        self._operands = 0
        return self._operand()

    def _expression(self, above: int = 0) -> Node:
        left = self._operand()
        while (strength := _INFIX.get(sign := self.peek().text, 0)) > above:
            self.take()
            left = Operation(sign, (left, self._expression(strength - (sign == "^"))))
            if sign in COMPARISONS and self.peek().text in COMPARISONS:
                raise InputError("comparisons cannot be chained. Join them with '&'.")
        return left

    def _operand(self) -> Node:
        self._operands += 1
        if self._operands > _MOST_OPERANDS:
            raise InputError(f"one function has over {_MOST_OPERANDS} operands.")
        kind, text = token = self.take()
        if text in _PREFIX:
            return Operation(text, (self._expression(_PREFIX[text]),))
        if text == "(":
            inside = self._expression()
            self.take(")")
            return Operation("(", (inside,))
        if kind == "number" and float(text) < float("inf"):
            return Constant(float(text))
        if kind in ("text", "quoted"):
            return (Constant if kind == "text" else Name)(re.sub(r"\\(.)", r"\1", text[1:-1]))
        if kind != "name" or text == ".":
            raise unexpected(token)
        if self.peek().text == "(":
            return self._call(text)
        return Constant(_TRUTHS[text]) if text in _TRUTHS else Name(text)

    def _call(self, function: str) -> Call:
        operands, keywords = list[Node](), []
        self.take("(")
        while self.peek().text != ")":
            if operands:
                self.take(",")
            keywords.append(self.take().text if self.peek(1).text == "=" else "")
            if keywords[-1]:
                self.take("=")
            is_flag = keywords[-1] in ("raw", "intercept")  # elsewhere T may be a column
            if is_flag and self.peek().text in ("T", "F", "True", "False"):
                operands.append(Constant(self.take().text[0] == "T"))
            else:
                operands.append(self._expression())
        self.take(")")
        return Call(function, tuple(operands), tuple(keywords))


def unexpected(token: Token) -> InputError:
    if token.kind == "end":
        return InputError("it ends too early: a term or a closing bracket is missing.")
    if token.text in "`'\"":
        return InputError(f"a {token.text} is never closed.")
    return InputError(
        f"'{token.text}' is not expected there. Join terms with + - * : or /, put arithmetic "
        "inside I(), and put a name with spaces or signs in `backticks`."
    )


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, f"\\{mark}") + mark
