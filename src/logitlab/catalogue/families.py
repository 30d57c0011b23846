"""The values of `family` and `link`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FamilyListing:
    links: dict[str, str]  # each with the place of its class; the first is the default
    task: str = "regression"
    is_least_squares: bool = False


FAMILIES = {
    "gaussian": FamilyListing(
        {"identity": "core.families.gaussian:Gaussian"}, is_least_squares=True
    ),
    "binomial": FamilyListing(
        {
            "logit": "core.families.binomial:Logit",
            "probit": "core.families.binomial:Probit",
            "cloglog": "core.families.binomial:Cloglog",
        },
        task="binary",
    ),
    "poisson": FamilyListing({"log": "core.families.poisson:Poisson"}),
    "gamma": FamilyListing(
        {"log": "core.families.gamma:GammaLog", "inverse": "core.families.gamma:GammaInverse"}
    ),
}
