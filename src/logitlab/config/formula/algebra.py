"""formulaic's algebra of terms. It sees only stand-ins for the variables, such as v0 * v1."""

from functools import cache, reduce
from itertools import product
from operator import mul

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Operator, OrderedSet, Term

from logitlab.errors import InputError

_MOST_TERMS = 20_000


def expanded(skeleton: str, dot: list[int]) -> tuple[list[tuple[int, ...]], bool]:
    """The terms, each as the numbers of its variables, and whether there is an intercept."""
    context = {"__formulaic_variables_available__": [f"v{number}" for number in dot]}
    try:
        terms = _parser().get_terms(skeleton, context=context).root
    except FormulaicError:
        raise InputError("an operator lacks a term on one of its sides.") from None
    found = [sorted(int(x.expr[1:]) for x in term.factors if x.expr != "1") for term in terms]
    return sorted(map(tuple, filter(None, found)), key=len), [] in found


def _interacted(left: OrderedSet[Term], right: OrderedSet[Term]) -> OrderedSet[Term]:
    if len(left) * len(right) > 10 * _MOST_TERMS or (
        len(terms := OrderedSet(a * b for a, b in product(left, right))) > _MOST_TERMS
    ):
        raise InputError(f"it expands to over {_MOST_TERMS:,} terms.")
    return terms


def _crossed(left: OrderedSet[Term], right: OrderedSet[Term]) -> OrderedSet[Term]:
    return OrderedSet([*left, *right, *_interacted(left, right)])


def _raised(terms: OrderedSet[Term], power: OrderedSet[Term]) -> OrderedSet[Term]:
    order = min(int(str(next(iter(power)))), len(terms))
    return reduce(lambda so_far, _: _interacted(terms, so_far), range(order - 1), terms)


def _within(terms: OrderedSet[Term], outer: OrderedSet[Term]) -> OrderedSet[Term]:
    return _interacted(terms, OrderedSet([reduce(mul, outer, Term([]))]))


def _nested(outer: OrderedSet[Term], terms: OrderedSet[Term]) -> OrderedSet[Term]:
    return OrderedSet([*outer, *_within(terms, outer)])


class _AsInR(DefaultOperatorResolver):
    """By default %in% adds its right side as a term, and no product has a limit."""

    @property
    def operators(self) -> list[Operator]:
        own = [
            Operator(sign, arity=2, precedence=strength, associativity="left", to_terms=terms)
            for sign, strength, terms in (
                ("*", 200, _crossed),
                ("/", 200, _nested),
                ("in", 250, _within),
                (":", 300, _interacted),
                ("^", 500, _raised),
            )
        ]
        signs = {operator.symbol for operator in own}
        return [*own, *(x for x in super().operators if x.symbol not in signs)]


@cache
def _parser() -> DefaultFormulaParser:
    return DefaultFormulaParser(operator_resolver=_AsInR())
