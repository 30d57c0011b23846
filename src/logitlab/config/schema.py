"""Building blocks of the config models, and plain words for their validation errors."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    Tag,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from logitlab.config.hints import key_hint, value_hint
from logitlab.errors import InputError, suggestion

_ONE, _MANY = "<one>", "<many>"
_BOOLEAN_WORDS = {"true": {"true", "yes", "on"}, "false": {"false", "no", "off"}}


def as_list[T](value: T | list[T]) -> list[T]:
    return value if isinstance(value, list) else [value]


def as_flag(value: Any) -> Any:
    """For a key that takes names or a flag, which a config gives as text."""
    words = (flag for flag, known in _BOOLEAN_WORDS.items() if str(value).lower() in known)
    return next((flag == "true" for flag in words), value)


def _as_text(value: Any) -> Any:
    if value is None:
        raise ValueError("this is empty or null. If you mean the text, put it in quotes.")
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, dict | list) else str(value).strip()


_SCALAR = str | float | bool
Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=_SCALAR)]
Texts = Annotated[
    list[Text], BeforeValidator(as_list, json_schema_input_type=_SCALAR | list[_SCALAR])
]
_Value = TypeVar("_Value")  # a `type` statement would add names to the JSON schema
Sweep = Annotated[
    Annotated[_Value, Tag(_ONE)] | Annotated[list[_Value], Field(min_length=1), Tag(_MANY)],
    Discriminator(lambda value: _MANY if isinstance(value, list) else _ONE),
]


def listed_in(catalogue: Mapping[str, Any]) -> tuple[Any, ...]:
    """Annotations for a name from a catalogue. It is looked up when a config is read."""

    def known(name: str, info: ValidationInfo) -> str:
        if name not in catalogue:
            raise ValueError(
                f"unknown value '{name}'. {value_hint(info.field_name, name, catalogue)}"
            )
        return name

    def choices(*_: Any) -> dict[str, Any]:
        return {"enum": list(catalogue), "type": "string"}

    return AfterValidator(known), GetPydanticSchema(get_pydantic_json_schema=choices)


class Section(BaseModel):
    """A mapping in the config. A key left empty takes its default; an unknown key is an error."""

    place: ClassVar[str] = ""  # its name in a hint, if its keys get mixed up with another's
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        if fault := unknown_key(given, cls.model_fields, may_be_misplaced=bool(cls.place)):
            raise ValueError(fault)
        return {key: value for key, value in given.items() if value is not None}


def unknown_key(
    given: Iterable[Any], known: Collection[str], may_be_misplaced: bool = True
) -> str | None:
    """What to say of the first key that is not known."""
    for key in (key for key in given if key not in known):
        sections = sorted(Section.__subclasses__(), key=lambda section: section.place, reverse=True)
        places = {name: x.place for x in sections if x.place for name in x.model_fields}
        return f"unknown key '{key}'. {key_hint(key, known, places if may_be_misplaced else {})}"
    return None


def validated[SectionT: Section](
    section: type[SectionT], given: Any, where: Sequence[str] = ()
) -> SectionT:
    """`given` as a `section`, or an InputError that names the first key at fault."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        path = [str(key) for key in (*where, *fault["loc"]) if key not in (_ONE, _MANY, "[key]")]
        raise InputError(f"{'.'.join(path)}: {_plain(fault)}".removeprefix(": ")) from None


def _plain(fault: Mapping[str, Any]) -> str:
    match fault["type"]:
        case "value_error":
            return str(fault["ctx"]["error"])
        case "missing":
            return "this key is required."
        case "literal_error":
            choices = fault["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            key = next((x for x in reversed(fault["loc"]) if str(x).isidentifier()), None)
            return f"unknown value '{fault['input']}'. {value_hint(key, fault['input'], choices)}"
        case "model_type" | "dict_type":
            return f"expected keys with values, such as {{key: value}}, not {fault['input']!r}."
    return f"{fault['msg'].replace('Input should', 'should')}; got {fault['input']!r}."


def find_label(wanted: str, labels: Sequence[str], key: str) -> int:
    """The position of a label named in the config: 1.0 finds 1, and an unquoted yes finds Yes."""
    for matches in (
        lambda label: label == wanted,
        lambda label: as_number(label) == as_number(wanted),
        lambda label: spells(label, wanted),
    ):
        found = [index for index, label in enumerate(labels) if matches(label)]
        if len(found) == 1:
            return found[0]
    raise InputError(f"{key}: there is no label '{wanted}'. {suggestion(wanted, labels)}")


def spells(label: str, word: str) -> bool:
    """Whether a label is this word of the config, in any case. YAML may turn yes into true."""
    return label.casefold() in _BOOLEAN_WORDS.get(word.casefold(), {word.casefold()})


def default_positive(labels: Sequence[str]) -> int:
    """Of two labels in order: yes or true, 1 against 0 or -1, and else the last."""
    first, last = (label.casefold() for label in labels)
    is_one = as_number(first) == 1 and as_number(last) in (0, -1)
    return 0 if is_one or (first in ("yes", "true") and last not in ("yes", "true")) else 1


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")
