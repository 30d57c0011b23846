"""What to say after a key or a value that is not ours."""

from collections.abc import Iterable, Mapping

from logitlab.catalogue.families import FAMILIES
from logitlab.catalogue.kinds import KINDS
from logitlab.catalogue.other_names import KEYS, VALUES, Meaning
from logitlab.catalogue.solvers import SOLVERS
from logitlab.errors import correction
from logitlab.spelling import plain

_UNKNOWN = Meaning(())


def key_hint(key: object, known: Iterable[str], places: Mapping[str, str]) -> str:
    """`places` says, for the keys of other sections that it may be, where they belong."""
    name, known = plain(str(key)), list(known)
    if same := [x for x in known if plain(x) == name]:
        return _meant(same[0])
    ours, advice = KEYS.get(name, _UNKNOWN)
    for one in (x for x in ours if x in known):
        return _meant(one, advice)
    for one in (x for x in known if plain(x).removesuffix("s") == name.removesuffix("s")):
        return _meant(one)
    if not places:
        return correction(key, known)
    if key in places:
        return f"It is a key of {places[str(key)]}."
    for one in (x for x in ours if x in places):
        return f"That is '{one}', a key of {places[one]}. {advice}".strip()
    return advice or correction(key, known)


def value_hint(key: str | None, value: object, choices: Iterable[str]) -> str:
    name, choices, names = plain(str(value)), list(choices), VALUES.get(key or "", {})
    if same := [x for x in choices if plain(x) == name]:
        return _meant(same[0])
    ours, advice = names.get(name, _UNKNOWN)
    for one in (x for x in ours if x in choices):
        return _meant(one, advice)
    if names is VALUES["kind"]:
        ways = _ways_to_ask()
        for one in (x for x in (name, *map(plain, ours)) if x in ways):
            return f"Write '{ways[one]}'."
    return advice or correction(value, choices)


def _meant(name: str, advice: str = "") -> str:
    return f"Did you mean '{name}'? {advice}".strip()


def _ways_to_ask() -> dict[str, str]:
    """For each link, family, solver and kind, the keys that give it."""
    ways = {
        link: f"kind: glm, family: {name}, link: {link}"
        for name, family in FAMILIES.items()
        for link in list(family.links)[1:]
    }
    ways |= {name: f"kind: glm, family: {name}" for name in FAMILIES}
    ways |= {name: f"solver: {name}" for name in SOLVERS if name not in VALUES["kind"]}
    return {plain(x): way for x, way in (ways | {name: f"kind: {name}" for name in KINDS}).items()}
