"""The names of saved models. They follow from the config, so that each can be declared."""

from urllib.parse import quote

from logitlab.config.dataset import ALL_ROWS
from logitlab.files import digest

MODELS = "models.zip"  # in an entry's folder under work/, until they are put in their place


def model_file(setting: str, seed: int | None, fold: int | None) -> str:
    """model.json, or in a sweep a name such as l2=0.1,seed=3.json. An only seed is None.

    A refit on all rows is final.json, or final,l2=0.1.json.
    """
    words = setting.split()
    if ALL_ROWS in words:
        words = ["final", *(word for word in words if word != ALL_ROWS)]
    else:
        words += [f"{key}={n}" for key, n in (("seed", seed), ("fold", fold)) if n is not None]
    name = quote(",".join(words), safe="=,+") or "model"
    return f"{name if len(name) < 200 else digest(name)}.json"
