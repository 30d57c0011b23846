"""Addresses of downloads. Their user, password, query and fragment are secrets."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

HIDDEN = "***"

_VARIABLE = "LOGITLAB_URL_"
_SCHEME = r"[a-zA-Z][a-zA-Z0-9+.-]*://"
_HOST = r"(?:\[[^\]/]*\]|[^/?#@:]*)(?::\d+)?"
# The user's part ends at the last @ before the host. A password that holds a bare / ? or # makes
# an address that cannot work, but it is a password all the same.
_PARTS = re.compile(
    rf"(?P<scheme>{_SCHEME})(?:(?P<user>[^/?#]*)@(?={_HOST}(?:[/?#]|$))|(?={_HOST}(?:[/?#]|$))"
    r"|(?P<unescaped>.*)@|)(?P<place>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.DOTALL,
)
_IN_TEXT = re.compile(rf"(?<=(['\"])){_SCHEME}.*?(?=\1(?![^\s.,:;)\]}}]))|{_SCHEME}\S+")
_SHORTEST_SECRET = 6  # shorter values, as in format=csv, are also ordinary words


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def shown(source: str) -> str:
    """A source as it may be written down: an address with *** for each secret part."""
    if not (parts := _PARTS.fullmatch(source)):
        return source
    user = f"{HIDDEN}@" * bool(parts["user"] or parts["unescaped"])
    rest = f"?{HIDDEN}" * bool(parts["query"]) + f"#{HIDDEN}" * bool(parts["fragment"])
    return f"{parts['scheme']}{user}{parts['place']}{rest}"


def without_secrets(text: str) -> str:
    """A message, with each address in it as it may be shown."""
    return _IN_TEXT.sub(lambda found: shown(found[0]), text)


@dataclass(frozen=True)
class Url:
    address: str = field(repr=False)

    def __str__(self) -> str:
        return shown(self.address)

    @property
    def key(self) -> str:
        """Tells downloads apart. It leaves out the password, which a hash would not protect."""
        user = self._part("user") or self._part("unescaped")
        address = self.address.replace(f"{user}@", f"{user.partition(':')[0]}@", 1)
        return hashlib.sha256(address.encode()).hexdigest()[:16]

    @property
    def file_name(self) -> str:
        last = unquote(self._part("place")).partition("/")[2].rpartition("/")[2]
        return re.sub(r"[^\w.-]", "_", last)[-80:].lstrip(".") or "data"

    def hidden_in(self, text: str) -> str:
        """`text` without this address's secrets, which a server's error page may repeat."""
        user, query, fragment = map(self._part, ("user", "query", "fragment"))
        values = [pair.split("=", 1)[-1] for pair in re.split("[&;]", f"{query}&{fragment}")]
        for secret in sorted({*user.split(":", 1), *values}, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, HIDDEN).replace(unquote(secret), HIDDEN)
        return text

    def _part(self, name: str) -> str:
        parts = _PARTS.fullmatch(self.address)
        return (parts and parts[name]) or ""


def hand_over(url: Url) -> None:
    """An address reaches its job in the environment, as Snakemake records commands and params."""
    os.environ[_VARIABLE + url.key] = url.address


def handed_over() -> dict[str, Url]:
    urls = (Url(value) for name, value in os.environ.items() if name.startswith(_VARIABLE))
    return {url.key: url for url in urls}
