"""What a workspace remembers of an erasure: what it changed, and enough to know the client without naming them."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from churn_engine.schema import Strict
from churn_engine.wording import counted, listed
from churn_engine.workspace.erasure.person import Person, loose_id


class Erasure(Strict):
    """The body of its entry in the log."""

    action: Literal["erased", "pruned"]
    removed: dict[str, int] = {}  # how many of each thing
    rewritten: dict[str, str] = {}  # run -> the hash of its new manifest
    pruned: list[str] = []
    entries: dict[int, str] = {}  # position -> the hash of what is left of the entry
    content: dict[str, str] = {}  # the key of kept content -> that of what is left of it
    fingerprint: str | None = None  # the key of the client's. As kept content, it stays out of evidence bundles.

    @property
    def summary(self) -> str:
        if self.pruned:
            return f"pruned {listed(self.pruned)}"
        return f"erased a client from {counted(len(self.rewritten), 'run')} and {len(self.entries):,} of the entries"


class Fingerprint(Strict):
    salt: str
    hashes: list[str]


@dataclass(frozen=True)
class Erased:
    """The erased clients, as salted hashes of their ids. They share a salt, so that an id is hashed once for all."""

    salt: str = ""
    hashes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, fingerprints: Iterable[Fingerprint]) -> Self:
        every = list(fingerprints)
        return cls(every[0].salt, frozenset(key for one in every for key in one.hashes)) if every else cls()

    def __bool__(self) -> bool:
        return bool(self.hashes)

    def fingerprint(self, person: Person) -> Fingerprint:
        salted = Erased(self.salt or secrets.token_hex(16))
        forms = {_forms(id_)[person.is_exact] for id_ in person.ids}
        return Fingerprint(salt=salted.salt, hashes=sorted(map(salted._hash, forms)))

    def _hash(self, text: str) -> str:
        return hashlib.blake2b(text.encode(errors="replace"), key=self.salt.encode(), digest_size=16).hexdigest()

    def among(self, client_ids: Iterable[str]) -> list[Person]:
        """A person for each of these ids that was erased."""
        return [
            Person(frozenset([client_id]), is_exact=bool(is_exact))
            for client_id in client_ids
            for is_exact, form in enumerate(_forms(client_id))
            if self._hash(form) in self.hashes
        ]

    def ids_among(self, client_ids: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(person.ids for person in self.among(client_ids))) if self else frozenset()

    def unnamed(self, data: Any) -> Any:
        """Data as JSON holds it, without the ids of erased clients."""
        if self:
            text = re.sub(r"\\[nrt]", " ", json.dumps(data, ensure_ascii=False))
            for person in self.among({*re.findall(r"[^\W_]+", text), *re.findall(r"\w+(?:[-./]\w+)*", text)}):
                data = person.blanked_in(data, is_free=False)
        return data


NOBODY = Erased()


def _forms(client_id: str) -> tuple[str, str]:
    """The id as any spelling gives it, and as this one alone does."""
    return f"~{loose_id(client_id)}", f"={client_id}"
