"""Which transactions are money leaving for another institution (Chopra et al. 2026, section 3.3).

A name's normal form depends on that name and the settings alone, so no other client or later date can change it.
"""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from importlib.resources import files
from typing import get_args

import pandas as pd

from churn_engine.data.report import examples, quoted
from churn_engine.features.family import by_frequency
from churn_engine.settings import CascadeSettings, Product
from churn_engine.wording import counted, listed

PRODUCTS: tuple[Product, ...] = get_args(Product)
WORDS = tomllib.loads(files("prompts").joinpath("outflows.toml").read_text(encoding="utf-8"))


def qualifying_outflows(transactions: pd.DataFrame, settings: CascadeSettings) -> pd.DataFrame:
    """`client_id`, `date`, a positive `amount`, `destination` and `product` (blank if unknown), under the same index.

    An outflow is a transfer or investment of any size to a named outside institution. Without a `kind` column, every
    debit to such an institution counts.
    """
    named = transactions["institution"].notna() if "institution" in transactions else False
    debits = transactions[(transactions["amount"] < 0) & named]
    if "kind" in debits:
        debits = debits[_per_distinct(debits["kind"], _qualifying_kind).notna()]
    optional = debits.reindex(columns=["institution", "product"])
    outflows = debits[["client_id", "date"]].assign(
        amount=-debits["amount"].astype(float),
        destination=destinations(optional["institution"], settings),
        product=product_groups(optional["product"], settings),
    )
    return outflows[outflows["destination"].notna()]


def destinations(institutions: pd.Series, settings: CascadeSettings) -> pd.Series:
    """Each name's normal form, and a blank where it is this bank or no institution."""
    aliases = {_normal_name(alias): _normal_name(name) for alias, name in settings.institutions.items()}
    excluded = {*WORDS["no_destination"], *map(_normal_name, settings.own_bank)}

    def destination(institution: str) -> str | None:
        spelled = _normal_name(institution)
        name = aliases.get(spelled, spelled)
        return None if {spelled, name} & excluded else " ".join(map(_capitalised, name.split()))

    return _per_distinct(institutions, destination)


def usual_spellings(institutions: pd.Series, settings: CascadeSettings) -> dict[str, str]:
    """How the data most often spells each destination, where that is not its normal form ("CIBC" for "Cibc")."""
    spellings = by_frequency(institutions).index[::-1]
    usual = dict(zip(destinations(spellings.to_series(), settings), spellings.str.strip(), strict=True))
    return {
        name: spelled
        for name, spelled in usual.items()
        if name != spelled and _normal_name(spelled) == str(name).casefold()
    }


def product_groups(products: pd.Series, settings: CascadeSettings) -> pd.Series:
    """Each product as one of `PRODUCTS`. Blanks stay blank."""
    chosen = {_plain(name): group for name, group in settings.products.items()}

    def group(product: str) -> str:
        name = _plain(product)
        matches = (group for group, words in WORDS["products"].items() if any(f" {w}" in f" {name}" for w in words))
        return chosen.get(name) or next(matches, "other")

    return _per_distinct(products, group)


def uncounted_kinds(transactions: pd.DataFrame, settings: CascadeSettings) -> str:
    """A warning of the kinds that go to outside institutions and are no outflow, since "FPO" may mean a transfer."""
    if "kind" not in transactions:
        return ""
    named = (transactions["amount"] < 0) & transactions["institution"].notna()
    debits = transactions.loc[named, ["kind", "institution"]].dropna()
    others = debits[_per_distinct(debits["kind"], _doubtful_kind).notna()]
    kinds = others.loc[destinations(others["institution"], settings).notna(), "kind"]
    if kinds.empty:
        return ""
    return (
        f"Debits of kind {examples(kinds.unique(), 8)} ({counted(len(kinds), 'row')}) name an outside institution and "
        'do not count as outflows. Recode each as "transfer" or "other", as in '
        f'codes.kind = {{ {quoted(min(kinds.unique()))} = "transfer" }} under [tables.transactions] in workspace.toml.'
    )


def ungrouped_products(table: pd.DataFrame, settings: CascadeSettings) -> str:
    """A warning of the products, in transactions or balances, that are "other" only because no word places them."""
    if "product" not in table:
        return ""
    products = pd.Series(table["product"].unique(), dtype="str").dropna()
    placed = {"other", *map(_plain, settings.products)}
    names = [name for name in products[product_groups(products, settings) == "other"] if _plain(name) not in placed]
    if not names:
        return ""
    return (
        f"The products {examples(names, 8)} ({counted(int(table['product'].isin(names).sum()), 'row')}) count as "
        f'"other". Place each in {listed(PRODUCTS, "or")}, as in products = {{ {quoted(min(names))} = "savings" }} '
        "under [cascade] in workspace.toml, and build again."
    )


def _per_distinct(values: pd.Series, convert: Callable[[str], str | None]) -> pd.Series:
    """Millions of transactions spell only a few names."""
    codes, distinct = pd.factorize(values)
    converted = pd.array([convert(str(value)) for value in distinct.tolist()], dtype="str")
    return pd.Series(converted.take(codes, allow_fill=True), values.index, name=values.name)


def _qualifying_kind(kind: str) -> str | None:
    name = f" {_plain(kind)} "
    if any(f" {phrase} " in name or f" {phrase}s " in name for phrase in WORDS["transfers"]):
        return "transfer"
    return next((word for word in WORDS["kinds"] if word in name), None)


def _doubtful_kind(kind: str) -> str | None:
    return None if _qualifying_kind(kind) or _plain(kind) in WORDS["spending"] else kind


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    unaccented = re.sub("[\u0300-\u036f.'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    letters = (
        " " if unicodedata.category(letter)[0] in "PSC" else letter for letter in unaccented.replace("&", " and ")
    )
    return " ".join("".join(letters).split())


def _normal_name(institution: str) -> str:
    words = _plain(institution).removeprefix("the ").split()
    while len(words) > 1 and words[-1] in (*WORDS["legal_forms"], "and"):
        words.pop()
    return " ".join(words)


def _capitalised(word: str) -> str:
    if word in ("of", "and"):
        return word
    is_initials = len(word) <= 2 or re.fullmatch("[b-df-hj-np-tv-xz]+", word)
    return word.upper() if is_initials else word.capitalize()
