"""Display names: of whole terms, with maths, and at no cost in fits."""

import pytest

from logitlab.config.experiment import experiment_from
from logitlab.config.labels import Labels
from logitlab.config.maths import in_unicode, marked, pieces
from logitlab.errors import InputError
from logitlab.pipeline.plan import Plan

KEYS = {
    "columns": {"lwt": "Weight", "race": "Race", "a:b (c)": "Odd", "log": "Log", "x:z": "Both"},
    "levels": {"race": {"white": "White", "1": "One"}, "smoke": {True: "Smoker"}},
    "age": "Age",
}
BASE = {"datasets": {"d": {"source": "d.csv"}}, "models": {"m": {}}}


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("race[white]:smoke", "Race: White × smoke"),
        ("log(lwt)", "log(Weight)"),
        ("log(log)", "log(Log)"),
        ("factor(race)[1]", "Race: One"),
        ("race[10:30 [a]]:lwt", "Race: 10:30 [a] × Weight"),
        ("smoke[Yes]", "smoke: Smoker"),
        ("I(age * lwt):x", "Age * Weight × x"),
        ("ns(age, df=3)[2]", "ns(Age, df=3): 2"),
        ("age^2*lwt", "Age² × Weight"),
        ("a:b (c):age", "Odd × Age"),
        ("sqrt(`a:b (c)`)", "sqrt(Odd)"),
        ("x:z", "Both"),
        *((x, x) for x in ("town[a]:size", "length (cm)", "cut[1|2]", "intercept", "lwt2", "$x$")),
    ],
)
def test_a_term_takes_the_labels_of_its_parts(term, shown):
    assert Labels.model_validate(KEYS).term(term) == shown
    assert Labels().term(term) == term


def test_our_own_identifiers_become_words():
    labels = Labels.model_validate({"l1": r"$\lambda$", "1": "a level"})
    assert [*map(labels.word, ("not_converged", "auc"))] == ["not converged", "AUC"]
    assert labels.setting("solver", "mine.py:heavy_ball") == "heavy ball"
    assert in_unicode(labels.setting("l1", "1")) == "λ = 1"


@pytest.mark.parametrize("text", ["$5 to $10", "cost ($) and tax ($)", "$1-$2", "US$", "a $ b $"])
def test_dollars_are_text(text):
    assert pieces(marked(text)) == [(text, False)]


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        (r"$\ell_1$ at \$5", "ℓ₁ at $5"),
        (r"$\hat\beta^{-2} \leq \frac{a+1}{\Lambda}$", "β\u0302⁻² ≤ (a+1)/Λ"),
        (r"$\mathrm{CO}_2$ and $x_{\max}$", "CO₂ and xₘₐₓ"),
    ],
)
def test_maths_is_spelt_where_it_cannot_be_set(typed, spelt):
    assert in_unicode(marked(typed)) == spelt


def test_only_what_people_read_is_told_of_labels():
    plain, named = (Plan(experiment_from(BASE | more)) for more in ({}, {"labels": KEYS}))
    for told in (lambda x: x.load("d"), lambda x: x.split("d"), lambda x: x.fit("d", "m")):
        assert told(plain) == told(named)
    assert plain.figures("d") != named.figures("d") and plain.report() != named.report()
    assert experiment_from(named.experiment.resolved()).labels == named.experiment.labels


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"models": {"n": "N"}}, "labels.models: there is no model 'n'"),
        ({"colums": {"a": "A"}}, "Did you mean 'columns'"),
        ({"levels": {"race": "Race"}}, "labels.levels.race: expected keys"),
    ],
)
def test_mistakes_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        experiment_from(BASE | {"labels": labels})
