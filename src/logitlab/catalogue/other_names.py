"""What R, glmnet, scikit-learn and statsmodels call our keys and values, or what we lack."""

from typing import NamedTuple

from logitlab.spelling import plain


class Meaning(NamedTuple):
    ours: tuple[str, ...]  # the first of these that is a choice is the one meant
    advice: str = ""  # what differs, or what to write where no name of ours will do


def _by_name(*entries: tuple[str, ...]) -> dict[str, Meaning]:
    """From their names, ours, and any advice."""
    return {
        plain(name): Meaning(tuple(ours.split()), *advice)
        for names, ours, *advice in entries
        for name in names.split()
    }


_STRENGTH = "glmnet's λ is 'l1' for a lasso and 'l2' for a ridge; with l1_ratio r, l1 = λ·r."
_PENALTY = "A penalty is a key with its strength: 'l2: 0.01' for a ridge, 'l1: 0.01' for a lasso."
_MIXED = "There are no random effects. For rows in groups, 'cluster' gives clustered errors."

KEYS = _by_name(
    ("C", "l2", "scikit-learn's C is 1/(n·l2), or 1/(n·l1) for a lasso."),
    ("Cs alphas nlambda n_alphas lambda.min.ratio", "", "'l1: auto' or 'l2: auto' makes a path."),
    ("alpha", "l1_ratio", "That is glmnet's alpha. scikit-learn's is a strength: 'l1' or 'l2'."),
    ("lambda lambdas lam lambd s reg_param", "l1", _STRENGTH),
    ("penalty regularization regularisation reg", "", _PENALTY),
    ("ridge weight_decay reg_lambda", "l2"),
    ("lasso reg_alpha", "l1"),
    ("L1_wt elastic_net_param mixture", "l1_ratio"),
    ("penalty.factor unpenalized", "unpenalised", "It lists the columns that no penalty touches."),
    ("fit_intercept add_constant const bias", "intercept"),
    ("normalize normalise scale standardise standardization", "standardize"),
    ("maxit n_iter iter iterations epochs n_epochs max_epochs steps max_steps", "max_iter"),
    ("thresh epsilon eps tolerance gtol", "tol", "It counts standard errors from the optimum."),
    ("cutoff", "threshold"),
    ("eta eta0 lr step_size learning_rate_init", "learning_rate"),
    ("method optimizer optimiser algorithm", "solver"),
    ("start_params coef_init init", "start"),
    ("multi_class multinomial", "kind", "It takes softmax or one_vs_rest."),
    ("distribution dist", "family"),
    ("model type estimator", "kind"),
    ("bandwidth span", "tau"),
    ("cov_type vcov vce robust se_type", "errors"),
    ("type.measure scoring", "select"),
    ("lambda.min lambda.1se", "select_rule", "With 'select', it takes best or one_se."),
    ("cv nfolds n_splits k kfold", "folds select", "'select' cross-validates in five folds."),
    ("random_state random_seed set.seed rng", "seed"),
    ("test_size test_fraction holdout", "test"),
    ("train_size", "train test"),
    ("stratify strata", "", "A split of labels is stratified unless its 'method' says otherwise."),
    ("weight weights sample_weight freq_weights var_weights", "weight weights"),
    ("groups group clusters", "cluster column"),
    ("y response outcome label endog dependent label_col", "target"),
    ("x exog predictors covariates usecols", "features"),
    ("data file path url", "source datasets"),
    ("exclude ignore", "drop"),
    ("factors categorical_features", "categorical"),
    ("relevel ref contrasts", "reference_levels"),
    ("pos_label event", "positive"),
    ("levels", "classes"),
    ("na.action na.rm dropna impute", "missing"),
    ("na.strings na_values", "missing_values"),
    ("sep delim", "delimiter"),
    ("dec", "decimal"),
    ("sheet_name", "sheet"),
    ("degree poly", "polynomial"),
    ("n_jobs parallel nthreads", "", "Threads are set for a whole run, with --cores."),
    ("figsize", "width"),
    ("values", "cells"),
    ("aggfunc statistic", "summary"),
    ("from", "source"),
)

_MODELS = _by_name(
    (
        "quasipoisson qpoisson quasi",
        "",
        "There is no quasi-likelihood. For overdispersed counts use 'kind: glm' with 'family: "
        "negative_binomial', or keep the Poisson estimates and set 'errors: robust'.",
    ),
    ("quasibinomial", "", "There is no quasi-likelihood. For overdispersion, 'errors: robust'."),
    ("negbin nbinom nbinomial negbinomial nb nb2 glm.nb", "negative_binomial"),
    ("logit LogisticRegression logreg binary bernoulli binomial", "logistic binomial"),
    ("logistic", "binomial logit"),
    ("multinomial multinom mlogit MNLogit multiclass", "softmax"),
    ("ovr ova one_vs_all OneVsRestClassifier", "one_vs_rest"),
    ("lm ols LinearRegression least_squares normal regression linear", "linear gaussian"),
    ("polr clm ologit ordered OrderedModel proportional_odds cumulative", "ordinal"),
    ("logistf brglm firthlogit", "firth"),
    ("loess lowess lwr", "local"),
    ("PoissonRegressor", "poisson"),
    ("GammaRegressor", "gamma"),
    ("ridge lasso elasticnet enet glmnet", "", _PENALTY),
    ("glmm glmer lmer mixed MixedLM gee", "", _MIXED),
    ("gam spline", "", "A curve is a term of the 'formula', such as ns(x, df=3)."),
)
_METRICS = _by_name(
    ("roc_auc roc auroc roc_auc_ovr", "auc"),
    ("neg_log_loss cross_entropy nll", "log_loss"),
    ("deviance", "log_loss"),
    ("acc class misclassification", "accuracy"),
    ("sensitivity tpr recall_macro", "recall"),
    ("ppv precision_macro", "precision"),
    ("tnr", "specificity"),
    ("f1_score f1_macro", "f1"),
    ("neg_brier_score brier_score brier_score_loss", "brier"),
    ("neg_mean_squared_error mean_squared_error", "mse"),
    ("neg_root_mean_squared_error root_mean_squared_error", "rmse"),
    ("neg_mean_absolute_error mean_absolute_error", "mae"),
    ("r2_score rsq r_squared", "r2"),
)
_COLUMNS = _by_name(
    ("coef coefficient beta", "estimate"),
    ("se bse std.err stderr", "std_error"),
    ("p pval pvalues", "p_value"),
    ("or exp_coef", "odds_ratio"),
    ("irr rr", "rate_ratio"),
    ("logLik llf", "log_likelihood"),
    ("n_iter iter epochs", "iterations"),
    ("nobs", "n"),
)
_SOLVERS = _by_name(
    ("newton-cholesky newton-raphson irls iwls glm.fit fisher", "newton"),
    ("L-BFGS-B", "lbfgs"),
    ("gradient_descent", "gd"),
    (
        "liblinear sag saga newton-cg ncg bfgs cg cd coordinate_descent svd cholesky lsqr",
        "",
        "That method is not here. 'solver: auto' reaches the same optimum, with any penalty.",
    ),
)

# By the key that takes them.
VALUES = dict.fromkeys(("kind", "family", "base"), _MODELS) | {
    "select": _METRICS,
    "metric": _METRICS,
    "cells": _METRICS | _COLUMNS,
    "solver": _SOLVERS,
    "select_rule": _by_name(("lambda.1se 1se", "one_se"), ("lambda.min min", "best")),
    "errors": _by_name(
        ("HC0 HC1 HC2 HC3 sandwich", "robust", "Its factor is n/(n − 1), or HC1's for linear."),
        ("cluster clustered", "robust", "With a 'cluster', those are clustered."),
        ("nonrobust", "classical"),
    ),
    "missing": _by_name(("na.omit na.exclude omit", "drop"), ("na.fail raise", "error")),
    "format": _by_name(("csv tsv txt", "table"), ("xlsx xls", "excel"), ("svmlight", "libsvm")),
    "formats": _by_name(("latex", "tex"), ("markdown", "md"), ("word doc", "docx")),
    "task": _by_name(("multinomial", "multiclass")),
    "schedule": _by_name(("invscaling optimal", "decay")),
}
