"""What a column is, from general word lists and its values."""

import re
from collections import Counter
from collections.abc import Collection

import pandas as pd

from churn_engine.data.mapping.id_and_month import id_rank, is_row_number_name
from churn_engine.data.sheet import BINARY
from churn_engine.data.vocabulary import CURRENCY_SIGN, is_only, lists, mentions, own_words, words
from churn_engine.schema import DOMAINS, Domain, Kind, Meaning, Role, Unit

MOST_CATEGORIES = 100
ROWS_PER_CATEGORY = 20
MOST_YEARS = 50
YOUNGEST, OLDEST = 15, 110
ROLES, WORDS = lists("roles"), lists("columns")
SHORT_FORMS = lists("titles")["short_forms"]
SHORT_FORM = re.compile(rf"\b(?:{'|'.join(sorted(SHORT_FORMS, key=len, reverse=True))})\b")
SPANS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}


def title(name: str) -> str:
    """The name in plain words: `n_txn_l3m` is "number of transactions last 3 months"."""
    text = SHORT_FORM.sub(lambda short: SHORT_FORMS[short[0]], " ".join(own_words(name)))
    text = re.sub(r"\bl(\d+) (?=[dwmy]\b)", r"last \1 ", text)
    text = re.sub(r"\b([2-9]|\d\d+) ([dwmy])\b", lambda span: f"{span[1]} {SPANS[span[2]]}", text)
    text = re.sub(r"^n (product|transaction|account|order|payment|call)\b", r"n \1s", text)
    return re.sub(r"^(?:n|number) (?!of )(?=(?:\w+ )?\w+s\b)", "number of ", text) or name.lower()


def is_identifying_name(name: str) -> bool:
    return is_only(name, ROLES["identifying"]["names"], ROLES["identifying"]["fillers"]) or id_rank(name) > 0


def is_manager_name(name: str) -> bool:
    is_count = words(name)[:1] == ("number",)
    return is_only(name, ROLES["manager"]["names"], ROLES["manager"]["fillers"]) and not is_count


def personal_role(name: str, kind: Kind, values: pd.Series) -> tuple[Role, str] | None:
    """The role of a column that is about who someone is, with the reason."""
    if kind != "flag" and is_manager_name(name):
        return "manager", "says whose book the client is in"
    distinct = pd.Series(values.dropna().unique() if kind in ("category", "text") else [], dtype="str")
    genders = distinct.str.lower().isin(lists("values")["genders"])
    if mentions(name, ROLES["sensitive"]) or (genders.sum() >= 2 and genders.mean() > 0.6):
        return "sensitive", "a sensitive attribute, kept for the fairness report"
    if kind == "text" or distinct.str.fullmatch(r"[^ ]+@[^ ]+\.[^ ]+").mean() > 0.5:
        return "name", "identifies a person"
    varied = (
        len(distinct) > values.count() / 2 or _too_many(len(distinct), values) or mentions(name, ROLES["free_text"])
    )
    if len(distinct) > ROWS_PER_CATEGORY and varied and not mentions(name, ROLES["places"]):
        return "name", "free text or a code of its own, which may identify a person"
    return None


def unusable(name: str, kind: Kind, values: pd.Series) -> str | None:
    """Why no model can learn from this column, if so."""
    if kind == "category" and values.eq(BINARY).any():
        return "holds binary data"
    if is_constant(values):
        return "has one value throughout" if values.count() else "is empty"
    if kind == "number" and _counts_rows(name, values):
        return "numbers the rows"
    if kind == "category" and _too_many(values.nunique(), values):
        return "has too many different values to learn from"
    return None


def is_constant(values: pd.Series) -> bool:
    """Empty, or one value throughout. A value beside blanks is a tick box, and so not constant."""
    return all(part.nunique(dropna=False) <= 1 for part in (values.iloc[:: len(values) // 100 + 1], values))


def unit(name: str, values: pd.Series) -> Unit | None:
    measured = re.sub(r"\d+ (days|months|years)", "", " ".join(words(name)))  # "spend in 90 days" is no number of days
    for span in ("days", "months", "years"):
        if mentions(measured, [f"{span} {word}" for word in WORDS["spans"]]):
            return span
    named: Unit | None = next((u for u, phrases in WORDS["units"].items() if mentions(measured, phrases)), None)
    if named is None and CURRENCY_SIGN.search(name):
        return "money"
    if named == "rate":
        return named if values.count() and values.abs().max() <= 1 else None
    if named == "money" and _is_rating(values):  # as a "work life balance" is
        return None
    if named == "years" and mentions(name, WORDS["short_lived"]) and not mentions(name, ["year"]):
        return _unit_by_range(values)
    return None if str(named) == "none" else named


def _is_rating(values: pd.Series) -> bool:
    return bool(values.count() and values.dropna().isin(range(1, 11)).all())


def _unit_by_range(values: pd.Series) -> Unit | None:
    """The age of an account or a device is often in months or days."""
    if not values.count() or (oldest := values.quantile(0.99)) <= MOST_YEARS:
        return "years"
    return "months" if oldest <= 12 * MOST_YEARS else "days"


def currency(name: str) -> str:
    """The one that a header names, as `Balance (€)` and `fee_chf` do."""
    codes = [word.upper() for word in own_words(name) if len(word) == 3 and word in lists("values")["currency_codes"]]
    return next(iter([*codes, *(sign for sign in name if sign in lists("values")["currency_signs"])]), "")


def meanings(columns: dict[str, tuple[Kind, pd.Series]], taken: Collection[Meaning | None]) -> dict[str, Meaning]:
    """For each meaning not yet taken, the column whose name says it most plainly."""
    found: dict[str, Meaning] = {}
    for meaning, entry in WORDS["meanings"].items():
        fillers = [*entry["fillers"], *lists("values")["currency_codes"]]
        fits = [
            (not plainly, place, len(words(name)), name)
            for place, phrase in enumerate(entry["names"])
            for name, (kind, values) in columns.items()
            if kind in entry["kinds"] and name not in found and mentions(name, [phrase])
            if (plainly := is_only(name, [phrase], fillers)) or _could_mean(meaning, name, kind, values)
        ]
        if fits and meaning not in taken:
            found[min(fits)[-1]] = meaning
    return found


def _could_mean(meaning: Meaning, name: str, kind: Kind, values: pd.Series) -> bool:
    """Beside words that we do not know, as in `polholder_age`, the values must fit too."""
    things = WORDS["meanings"][meaning].get("unless")
    if things is None or mentions(name, things):
        return False
    if meaning == "age":
        return bool(values.count() and values.quantile(0.05) >= YOUNGEST and values.quantile(0.99) <= OLDEST)
    return kind != "number" and values.nunique() <= ROWS_PER_CATEGORY


def is_actionable(name: str) -> bool:
    return mentions(name, WORDS["actionable"]) and not mentions(name, WORDS["fixed"]) and not is_settled(name)


def is_settled(name: str) -> bool:
    """Whether the column tells how the relationship began, which nothing can change."""
    return mentions(name, WORDS["settled"])


def domains(chosen: dict[str, Domain | None]) -> dict[str, tuple[Domain, str]]:
    """Each input's domain and the reason. A domain left empty takes the least settled column of the fullest."""
    placed = {
        name: (domain, 3, "set in workspace.toml") if domain else _domain(name) for name, domain in chosen.items()
    }
    for empty in DOMAINS:
        sizes = Counter(domain for domain, _, _ in placed.values())
        spare = [(firm, -sizes[d], name) for name, (d, firm, _) in placed.items() if sizes[d] > 1 and firm < 3]
        if not sizes[empty] and spare and len(placed) >= len(DOMAINS):
            placed[min(spare)[-1]] = (empty, 3, "moved here so that every agent has an input")
    return {name: (domain, reason) for name, (domain, _, reason) in placed.items()}


def _domain(name: str) -> tuple[Domain, int, str]:
    """The domain, how firmly it is known, and why."""
    for domain, phrases in WORDS["paper_domains"].items():
        if is_only(name, phrases, []):
            return domain, 2, "its domain in the TRIAD paper"
    for domain, phrases in WORDS["domains"].items():
        if word := next((phrase for phrase in phrases if mentions(name, [phrase])), None):
            return domain, 1, f"its name mentions '{word}'"
    return "behavioral", 0, "its name points to no other domain"


def _too_many(categories: int, values: pd.Series) -> bool:
    return categories > max(MOST_CATEGORIES, len(values) / ROWS_PER_CATEGORY)


def _counts_rows(name: str, values: pd.Series) -> bool:
    if values.dtype.kind != "i" or not values.count():
        return False
    low, high = values.min(), values.max()
    # Rows that were set aside leave gaps in the count.
    nearly_consecutive = low <= 1 and MOST_CATEGORIES < len(values) <= high - low + 1 <= 1.1 * len(values)
    return bool(nearly_consecutive or is_row_number_name(name)) and values.is_unique
