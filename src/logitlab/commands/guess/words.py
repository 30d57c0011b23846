"""What the words in a column's name say about it."""

import re
from collections.abc import Sequence


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# It is called the outcome.
TARGET = _set("target label outcome response y class dependent depvar result")
# What people tend to predict. A word also matches with an ending, as in "defaulted".
OUTCOME = _set(
    "survive survival died death dead mortality event default churn exited attrition fraud spam "
    "admit admission readmit readmission accept approve convert conversion purchase bought click "
    "subscribe cancel success fail failure passed won win diagnosis disease malignant relapse "
    "recurrence cured infection stroke vote choice chosen species variety cultivar category status "
    "quality rating satisfaction price sales cost charges profit revenue yield loss delay claim "
    "accident incident"
)
# It describes the unit, or the design.
BACKGROUND = _set(
    "age sex gender male female race ethnicity education region zone city country state site group "
    "treatment trt treat arm dose block batch constant const intercept latitude longitude"
)
TIME = _set("date time timestamp year yr quarter month week day hour minute period wave")
DURATION = _set("duration survival time length")
ID = _set("id ids identifier uuid guid obs rowid rownames")
SERIAL = _set("index idx key no nr num number row record serial case code unnamed")  # if all differ
NUMBERED = _set("no nr num number code key")  # as a name's last word
UNIT = _set("subject patient individual participant respondent person")  # as a whole name
FREQUENCY = _set("freq frequency n")  # as a whole name, as are the next two
SAMPLING_WEIGHT = re.compile(
    r"pw|pweight|wgt|wtint.*|.*wgt|(sampl\w*|survey|final|person)w(eigh)?t"
)
EXPOSURE = re.compile(r"exposure|pop(ulation)?|service|(person|p)(years|time)|followup|atrisk")
COUNT = _set("count counts n num number visits days claims accidents incidents cases events deaths")
RATING = _set("rating rate quality grade stars satisfaction severity stage level score likert")
CLASS = _set("class label digit species type category cultivar variety")

# Each from its low end. Labels have an order if one scale holds them all.
_SCALES = (
    "none,very low,low,lower,mid,middle,med,medium,moderate,average,high,higher,upper,very high",
    "none,no,absent,normal,minimal,slight,mild,some,moderate,marked,severe,very severe,critical",
    "never,rarely,seldom,occasionally,sometimes,often,frequently,usually,very often,always",
    "very poor,very bad,poor,bad,fair,average,ok,good,very good,great,excellent",
    "very small,small,medium,large,very large",
    "much worse,worse,same,unchanged,better,improved,much better",
    *(
        f"strongly {no},very {no},{no},somewhat {no},neutral,neither,neither {yes} nor {no},"
        f"somewhat {yes},{yes},very {yes},strongly {yes}"
        for no, yes in (
            ("disagree", "agree"),
            ("dissatisfied", "satisfied"),
            ("unlikely", "likely"),
        )
    ),
)


def words_in(name: str) -> list[str]:
    """PassengerId and passenger_id both have two."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", apart.casefold())


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words_in(name))


def ends_in(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words_in(name)[-1:])


def is_called(name: str, vocabulary: frozenset[str]) -> bool:
    """By its whole name."""
    return "".join(words_in(name)) in vocabulary


def names_an_outcome(name: str) -> bool:
    endings = ("", "s", "d", "ed", "ted", "led")
    return any(word.removesuffix(x) in OUTCOME for word in words_in(name) for x in endings)


def in_scale_order(labels: Sequence[str]) -> list[str] | None:
    spelt = {" ".join(words_in(label)): label for label in labels}
    for scale in (scale.split(",") for scale in _SCALES):
        if len(spelt) == len(labels) and spelt.keys() <= {*scale}:
            return [spelt[step] for step in scale if step in spelt]
    return None
