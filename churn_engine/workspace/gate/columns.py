"""The ways in which an export breaks a column, or swaps two. Each test gives the cause in words, or None."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from churn_engine.data.report import examples
from churn_engine.schema import Kind
from churn_engine.wording import formatted

FEWEST_ROWS = 5
MANY_ROWS = 50
CHANCE = 1e-4
BLANK_RISE = 0.2
NOTABLE_SHARE = 0.1
RESET_SHARE = 0.2
MOST = 0.8
UNIT_FACTOR = 4.0
EXACT_FACTOR = 1.25
FEW_LEVELS = 20

# Kolmogorov and Smirnov's statistic, scaled by the samples' sizes: chance passes these 1 time in 1,000 and in 100.
UNLIKE, ALIKE = 1.95, 1.63
CHANGED = 0.5  # a column that agrees less with its own past may hold another's values


@dataclass(frozen=True)
class ColumnChange:
    """A column's known and delivered values. Flags are 0 and 1.

    `same_clients` says that both describe the same people. If not, the delivered ones may honestly be unlike the book.
    """

    before: pd.Series
    now: pd.Series
    same_clients: bool

    @cached_property
    def old(self) -> pd.Series:
        return self.before.dropna()

    @cached_property
    def new(self) -> pd.Series:
        return self.now.dropna()

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each client's `old` and `new` value, where rows can be matched."""
        if self.same_clients and self.now.index.name == "client_id":
            return pd.DataFrame({"old": self.before, "new": self.now}).dropna()
        return pd.DataFrame({"old": [], "new": []})


def fault(change: ColumnChange, kind: Kind) -> str | None:
    """The first way in which the column is broken."""
    if (cause := blanked(change)) or min(len(change.old), len(change.new)) < FEWEST_ROWS:
        return cause
    return next(filter(None, (test(change) for test in TESTS.get(kind, ()))), None)


def beyond_chance(found: int, rows: int, usual_found: int, usual_rows: int) -> bool:
    usual = (usual_found + 1) / (usual_rows + 2)
    return found >= FEWEST_ROWS and bool(bdtrc(found - 1, rows, usual) < CHANCE)


def blanked(change: ColumnChange) -> str | None:
    before, now = change.before.isna(), change.now.isna()
    filled, usually = 1 - now.mean(), 1 - before.mean()
    has_dried_up = change.same_clients and usually >= NOTABLE_SHARE / 2 and filled <= NOTABLE_SHARE * usually
    if (usually - filled >= BLANK_RISE or has_dried_up) and beyond_chance(
        now.sum(), len(now), before.sum(), len(before)
    ):
        return f"is blank in {now.mean():.0%} of the rows, against {before.mean():.0%} before"
    return None


def _flattened(change: ColumnChange) -> str | None:
    """As when a failed join is filled with a default."""
    old, new = change.old, change.new
    could_be_alike = not change.same_clients and (old.dtype.kind != "f" or old.nunique() <= FEW_LEVELS)
    if could_be_alike or len(new) < MANY_ROWS or new.nunique() > 1 or old.nunique() == 1:
        return None
    usual = (old == new.iloc[0]).mean()
    return f"holds one value in every row, which {usual:.0%} had before" if usual < MOST else None


def _defaulted(change: ColumnChange) -> str | None:
    """As when a join fails for a part of the clients, and a default takes the place of their values."""
    pairs = change.pairs
    if len(pairs) < MANY_ROWS or pairs["old"].nunique() <= FEW_LEVELS:
        return None
    value = pairs["new"].mode().iloc[0]
    before, now = (pairs == value).mean()
    if now - before >= 3 * NOTABLE_SHARE:
        return f"is {formatted(value)} for {now:.0%} of the known clients, against {before:.0%} before"
    return None


def reset_for_leavers(before: pd.Series, now: pd.Series, left: pd.Series) -> str | None:
    """A model that learned from it would find those who have left, and not those who will."""
    emptied = (now.fillna(0) == 0)[before.fillna(0) != 0]
    leavers, others = emptied[left], emptied[~left]
    is_notable = leavers.mean() - others.mean() >= RESET_SHARE
    if is_notable and beyond_chance(leavers.sum(), len(leavers), others.sum(), len(others)):
        return (
            f"has become zero or blank for {leavers.mean():.0%} of the leavers who had a value, and for "
            f"{others.mean():.0%} of the others, as when closing an account resets it"
        )
    return None


def _rescaled(change: ColumnChange) -> str | None:
    old, new = (values[values != 0].abs() for values in (change.old, change.new))
    if min(len(old), len(new)) < FEWEST_ROWS or old.nunique() == 1:
        return None
    factor = new.median() / old.median()
    is_unusual = change.same_clients or new.between(old.quantile(0.01), old.quantile(0.99)).mean() < 0.5
    if is_unusual and not 1 / UNIT_FACTOR < factor < UNIT_FACTOR:
        return (
            f"is typically {formatted(new.median())}, against {formatted(old.median())} before, as if in another unit"
        )
    return None


def _converted(change: ColumnChange) -> str | None:
    """Another currency changes every client's value by one factor, which life does not."""
    pairs = change.pairs[change.pairs["old"] != 0]
    if pairs["old"].nunique() <= FEW_LEVELS:
        return None
    factors = pairs["new"] / pairs["old"]
    factor = factors.median()
    if np.isclose(factors, factor, rtol=0.005).mean() >= MOST and not 1 / EXACT_FACTOR <= factor <= EXACT_FACTOR:
        return f"is {factor:.3g} times what it was for nearly every client, as if in another unit"
    return None


def _unsigned(change: ColumnChange) -> str | None:
    for sign, word in ((-1, "negative"), (1, "positive")):
        usual, signs = (np.sign(change.old) == sign).mean(), set(np.sign(change.new))
        if len(change.new) >= MANY_ROWS and usual >= 2 * NOTABLE_SHARE and sign not in signs and -sign in signs:
            return f"has no {word} value, against {usual:.0%} before" if change.old.nunique() > 1 else None
    return None


def reversed_signs(change: ColumnChange) -> str | None:
    """For amounts of money in and out, whose balance of signs hardly moves."""
    usual, now = (change.old < 0).mean(), (change.new < 0).mean()
    if abs(now - usual) >= 3 * NOTABLE_SHARE:
        return f"is negative in {now:.0%} of the rows, against {usual:.0%} before"
    return None


def _far_out(change: ColumnChange) -> str | None:
    """As with a code for "unknown", or with one branch's rows in another unit."""
    low, high = change.old.min(), change.old.max()
    if len(change.old) < MANY_ROWS or high - low < NOTABLE_SHARE * abs(high):  # a year or an index moves on
        return None
    far = change.new[~change.new.between(2 * low - high, 2 * high - low)]
    if high > low and len(far) >= max(FEWEST_ROWS, NOTABLE_SHARE * len(change.new)):
        return (
            f"is far outside its known range ({formatted(low)} to {formatted(high)}) in "
            f"{len(far) / len(change.new):.0%} of the rows, typically at {formatted(far.median())}"
        )
    return None


def _inverted(change: ColumnChange) -> str | None:
    flipped = (change.pairs["old"] != change.pairs["new"]).groupby(change.pairs["old"]).mean()
    if len(change.pairs) >= MANY_ROWS and len(flipped) == 2 and flipped.min() >= MOST:
        return "has yes and no the other way round for most clients"
    return None


def agreement(old: pd.Series, new: pd.Series) -> float:
    """Of the same clients' values: the rank correlation of numbers, else the share that is unchanged."""
    if old.dtype.kind not in "iuf":
        return float((old == new).mean())
    return float(old.rank().corr(new.rank())) if min(old.nunique(), new.nunique()) > 1 else 1.0


def scrambled(change: ColumnChange, least: float) -> str | None:
    """For what seldom changes. A column that was sorted on its own keeps its values and loses their owners."""
    if len(change.pairs) >= MANY_ROWS and agreement(change.pairs["old"], change.pairs["new"]) < least:
        return "is unrelated to what the same clients had, as if its rows or codes were mixed up"
    return None


def _recoded(change: ColumnChange) -> str | None:
    """A new value is news. One that takes the place of a known value is a new code for it."""
    old, new = change.old, change.new
    unseen, gone = new[~new.isin(old.unique())], old[~old.isin(new.unique())]
    if not change.same_clients and (new.nunique() == 1 or old.nunique() > FEW_LEVELS):
        return None
    if len(unseen) >= FEWEST_ROWS and min(len(unseen) / len(new), len(gone) / len(old)) >= NOTABLE_SHARE:
        return f"has {examples(unseen)}, which the models have not met, and no longer {examples(gone)}"
    return None


TESTS: dict[Kind, tuple[Callable[[ColumnChange], str | None], ...]] = {
    "number": (_flattened, _rescaled, _unsigned, _converted, _far_out, _defaulted),
    "flag": (_flattened, _inverted),
    "category": (_recoded, _flattened),
}


def swapped(changes: Mapping[str, ColumnChange]) -> Iterator[tuple[str, str]]:
    """Each of two columns must be unlike its own past and like the other's, which "last month's balance" is not."""
    enough = {name: change for name, change in changes.items() if min(len(change.old), len(change.new)) >= MANY_ROWS}
    paired = {name: change for name, change in enough.items() if len(change.pairs) >= MANY_ROWS}
    numbers = {
        name: change for name, change in enough.items() if _is_number(change) and change.old.nunique() >= FEWEST_ROWS
    }
    changed = {n: change for n, change in paired.items() if _sameness(change, change) < CHANGED}
    unlike = {n: change for n, change in numbers.items() if _distance(change, change) > UNLIKE}
    yield from _pairs(changed, _has_values_of)
    yield from _pairs(unlike, _has_spread_of)


def _pairs(
    suspects: Mapping[str, ColumnChange], holds: Callable[[ColumnChange, ColumnChange], bool]
) -> Iterator[tuple[str, str]]:
    for (name, one), (other_name, other) in combinations(suspects.items(), 2):
        if holds(one, other) and holds(other, one):
            yield name, f"and {other_name!r} seem to have changed places: each holds what the other held before"


def _is_number(change: ColumnChange) -> bool:
    return bool(change.old.dtype.kind == "f")


def _sameness(delivered: ColumnChange, known: ColumnChange) -> float:
    new, old = delivered.new.align(known.old, join="inner")
    if _is_number(delivered) and _is_number(known):
        return agreement(old, new) if min(old.nunique(), new.nunique()) > 1 else 0.0
    return agreement(old.astype("str"), new.astype("str"))


def _has_values_of(delivered: ColumnChange, known: ColumnChange) -> bool:
    return _sameness(delivered, known) >= MOST


def _has_spread_of(delivered: ColumnChange, known: ColumnChange) -> bool:
    return _distance(delivered, known) < min(ALIKE, _distance(delivered, delivered) / 2)


def _distance(delivered: ColumnChange, known: ColumnChange) -> float:
    new, old = np.sort(delivered.new), np.sort(known.old)
    values = np.concatenate([new, old])
    gap = np.abs(new.searchsorted(values, "right") / len(new) - old.searchsorted(values, "right") / len(old)).max()
    return float(gap * np.sqrt(len(new) * len(old) / len(values)))
