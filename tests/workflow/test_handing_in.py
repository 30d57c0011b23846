"""The tables of a paper, from a file through the workflow's steps."""

import contextlib
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from support import ROOT, StepFailed, run_steps

from logitlab.cli import main
from logitlab.config.experiment import experiment_from
from logitlab.config.reading import read_config
from logitlab.errors import InputError
from logitlab.report.text import with_interval

SOURCE = ROOT / "examples/data/readmissions.csv"
PATIENTS = pd.read_csv(SOURCE)
PATIENTS["y"] = 1 * (PATIENTS.readmitted == "yes")
DATASET = {"source": str(SOURCE), "target": "readmitted", "missing": "drop", "split": {"test": 0}}


def run(folder, models, **keys):
    return run_steps(folder, {"datasets": {"d": DATASET | keys}, "models": models})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    small = {"formula": "~ age + insurance", "crude": True}
    large = {"formula": "~ age + insurance + bmi", "against": "small", "effects": "bmi"}
    return run(tmp_path_factory.mktemp("paper"), {"small": small, "large": large})


def test_models_stand_side_by_side_with_reference_rows_n_and_events(results):
    def cell(terms):
        fit, term = smf.logit(f"y ~ {terms}", PATIENTS).fit(disp=0), "insurance[T.public]"
        return "{:.2f} ({:.2f}, {:.2f})".format(
            *np.exp([fit.params[term], *fit.conf_int().loc[term]])
        )

    public, complete = results.one("models", Level="public"), PATIENTS.dropna()
    assert public["Crude: OR (95% CI)"] == cell("insurance")
    assert public["small: OR (95% CI)"] == cell("age + insurance")
    assert public["large: OR (95% CI)"] == cell("age + insurance + bmi")
    large = {row["Term"]: row["large: OR (95% CI)"] for row in results.rows("models")}
    assert large["insurance"] == "Reference" and large["Standard errors"] == "classical"
    assert (large["N"], large["Events"]) == (f"{len(complete):,}", str(complete.y.sum()))


def test_the_descriptive_table_is_pandas(results):
    ill = PATIENTS.dropna().query("y == 1")
    cells = [row["readmitted = yes"] for row in results.rows("descriptive")]
    private = (ill.insurance == "private").sum()
    assert cells[:4] == [
        str(len(ill)),
        f"{ill.age.mean():.1f} ({ill.age.std():.1f})",
        "{:.1f} ({:.1f}, {:.1f})".format(
            *np.percentile(ill.age, [50, 25, 75], method="averaged_inverted_cdf")
        ),
        f"{private} ({private / len(ill):.1%})",
    ]


def test_the_nested_entry_is_refitted_on_the_larger_ones_rows(results):
    small, large = (
        smf.logit(f"y ~ age + insurance{x}", PATIENTS.dropna()).fit(disp=0) for x in ("", " + bmi")
    )
    row = results.one("comparisons")
    assert (row["n"], row["df"], row["verdict"]) == (f"{large.nobs:.0f}", "1", "verified")
    assert float(row["statistic"]) == pytest.approx(2 * (large.llf - small.llf))
    assert results.numbers("effects", "estimate") == pytest.approx(large.get_margeff().margeff[-1])
    assert {row["verdict"] for row in results.rows("crude")} == {"verified"}


def test_an_edit_of_the_nested_entry_redoes_the_test(tmp_path):
    large = {"formula": "~ age + sex + insurance", "against": "small"}
    for terms, df in (("~ age", "3"), ("~ insurance", "2")):
        models = {"small": {"formula": terms}, "large": large}
        assert run(tmp_path, models).one("comparisons")["df"] == df
    with pytest.raises(StepFailed, match="lacks diabetes"):
        run(tmp_path, {"small": {"formula": "~ diabetes"}, "large": large})


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"l2": 0.1}, "a penalty leaves no valid test"),
        ({"formula": ["~ a", "~ b"]}, "is a sweep"),
        ({"kind": "glm", "family": "binomial", "link": "probit"}, "differs in its kind"),
        (None, "no other model 'small'"),
    ],
)
def test_a_wrong_rival_is_refused_with_the_config(other, message):
    models = {"large": {"against": "small"}} | ({"small": other} if other else {})
    with pytest.raises(InputError, match=f"models.large.against: .*{message}"):
        experiment_from({"datasets": {"d": DATASET}, "models": models})


def test_a_group_split_clusters_the_errors_and_the_table_names_its_rows(tmp_path):
    results = run(tmp_path, {"m": {}}, split={"method": "group", "column": "hospital"})
    row = results.one("coefficients", term="age")
    assert (row["errors"], row["rows"]) == ("clustered", "training")
    assert float(row["std_error"]) == pytest.approx(float(row["reference_std_error"]))
    assert (
        f"the {row['n']} training rows of 1,200"
        in (results.folder / "tables/models.md").read_text()
    )


def test_a_negative_binomial_is_tested_against_poisson_at_its_boundary(tmp_path):
    counts = {"kind": "glm", "formula": "~ age"}
    models = {
        "poisson": counts | {"family": "poisson"},
        "wider": counts | {"family": "negative_binomial", "against": "poisson"},
    }
    results = run(tmp_path, models, target="stay_days")
    gain = np.diff(results.numbers("verification", "log_likelihood"))
    assert results.numbers("comparisons", "p_value") == pytest.approx(
        chi2.sf(2 * gain, 1) / 2, abs=0
    )
    assert results.one("models", Term="alpha")["wider: RR (95% CI)"].startswith("0.")


def test_firths_table_has_the_p_values_of_its_intervals(tmp_path):
    results = run(tmp_path, {"m": {"kind": "firth", "formula": "~ insurance + sex"}})
    own = float(results.one("coefficients", term="sex[male]")["p_value"])
    assert results.one("models", Level="male")["p"] == f"{own:.2f}"
    assert "Profile penalised likelihood" in (results.folder / "tables/models.md").read_text()


def test_the_footnote_says_what_changes_the_numbers_meaning(tmp_path):
    models = {
        "lasso": {"l1": 0.03},
        "even": {"class_weight": "balanced", "formula": "~ 0 + sex + bmi"},
    }
    results = run(tmp_path, models, missing="impute", drop=["hospital"])
    text = (results.folder / "tables/models.md").read_text()
    for fact in (
        "39 missing values imputed",
        "lasso: no standard errors: the l1",
        "even: with class",
    ):
        assert fact in text
    assert results.one("models", Term="sex")["even: OR (95% CI)"] == "Included"  # odds, no ratios


def test_a_fit_short_of_its_optimum_has_no_tests(tmp_path):
    early = {"solver": "gd", "max_iter": 2, "effects": "age", "against": "small"}
    results = run(tmp_path, {"early": early, "small": {"formula": "~ age"}}, cluster="hospital")
    assert not results.rows("tests", model="early")
    assert results.one("effects")["std_error"] == results.one("comparisons")["p_value"] == ""


def test_explain_writes_an_analysis_of_all_complete_rows(tmp_path):
    table = PATIENTS.drop(columns=["y", "hospital"]).rename(columns={"age": "age (years)"})
    table.assign(id=range(1200), note=[1.0] + [None] * 1199).to_csv(tmp_path / "p.csv", index=False)
    with contextlib.chdir(tmp_path):
        assert main(["init", "p.csv", "--explain", "--target", "readmitted"]) == 0
    results = run_steps(tmp_path, read_config(tmp_path / "config.yaml"))
    assert results.one("verification")["n"] == str(len(PATIENTS.dropna()))
    terms = [row["term"] for row in results.rows("tests")]
    assert terms == ["age (years)", "sex", "insurance", "diabetes", "bmi", "stay_days"]
    assert results.one("models", Term="diabetes")["p"] == "<0.001"


def test_explain_fits_counts_as_counts(tmp_path):
    PATIENTS[["age"]].assign(falls=(PATIENTS.stay_days - 1).clip(0, 9)).to_csv(
        tmp_path / "p.csv", index=False
    )
    with contextlib.chdir(tmp_path):
        assert main(["init", "p.csv", "--explain"]) == 0
    results = run_steps(tmp_path, read_config(tmp_path / "config.yaml"))
    assert float(results.one("coefficients", term="age")["rate_ratio"]) == pytest.approx(1, 0.02)


def test_a_formula_of_a_sweep_may_lack_a_column_or_equal_its_rival(tmp_path):
    swept = {"formula": ["~ age", "~ age + sex"], "effects": "sex", "against": "small"}
    results = run(tmp_path, {"swept": swept, "small": {"formula": "~ age"}})
    for table, column in (("effects", "estimate"), ("comparisons", "p_value")):
        assert np.isnan(results.numbers(table, column)).tolist() == [True, False]


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((2.821, 2.319, 3.431), "2.82 (2.32, 3.43)"),
        ((1.0003, 1.0001, 1.0005), "1.0003 (1.0001, 1.0005)"),
        ((0.004, 0.0004, 0.09), "0.004 (0.0004, 0.090)"),
        ((-1520.4, -2100.2, -940.6), "−1520 (−2100, −941)"),
        ((0.5, math.nan, math.nan), "0.50"),
        ((0.0, math.nan, math.nan), "0.00"),
    ],
)
def test_an_interval_keeps_the_digits_that_tell(numbers, text):
    assert with_interval(*numbers) == text
