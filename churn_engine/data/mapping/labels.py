"""Finding the label and which of its values mean that a client left."""

import pandas as pd

from churn_engine.data.parsing.text import truth
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import fold, is_only, lists, mentions, words
from churn_engine.schema import Scalar

MOST_LABEL_VALUES = 6
WORDS = lists("roles")["label"]
LEFT = [*WORDS["churn"], *WORDS["left"]]
STAYED = [*WORDS["stayed"], *WORDS["present"]]


def distinct_values(values: pd.Series) -> list[Scalar]:
    """The values that say something, which "unknown" does not."""
    spelled = pd.Series(values.unique()).dropna().tolist()
    return sorted(value for value in spelled if fold(value) not in lists("values")["unknown"])


def find_label(sheet: Sheet, table: dict[str, pd.Series]) -> str | None:
    """The column that most plainly says who left. Equally plain ones must agree."""
    ranks = {header: label_rank(header, values) for header, values in table.items()}
    best = max(ranks.values(), default=0)
    if not best:
        return None
    found = sorted(header for header, rank in ranks.items() if rank == best)
    outcomes = [table[header].isin(leaving_values(header, table[header])) for header in found]
    if not all(outcome.equals(outcomes[0]) for outcome in outcomes):
        raise sheet.error(f"{examples(found, 6)} could each be the label", "Name one with --target")
    return min(found, key=lambda header: table[header].nunique())


def label_rank(header: str, values: pd.Series) -> int:
    """3 for churn and nothing else, 2 for other words of leaving, 1 for a status that says so in words, 0 for none."""
    if values.dtype.kind in "fM" or values.head(1000).nunique() > MOST_LABEL_VALUES:
        return 0
    spelled = distinct_values(values)
    if not 0 < len(spelled) <= MOST_LABEL_VALUES or mentions(header, [*WORDS["earlier"], *WORDS["forecasts"]]):
        return 0
    if not leaving_values(header, pd.Series(spelled)):
        return 0
    around = [*WORDS["fillers"], *WORDS["negations"]]
    if is_only(header, WORDS["churn"], around):
        return 3
    if is_only(header, [*LEFT, *WORDS["stayed"]], around) or mentions(
        " ".join(map(str, [header, *spelled])), WORDS["churn"]
    ):
        return 2
    in_words = any(truth(value) is None for value in spelled)
    return int(is_only(header, WORDS["status"], WORDS["fillers"]) and in_words)


def leaving_values(header: str, values: pd.Series) -> tuple[Scalar, ...]:
    """The values that mean "left", or none where some value's sense cannot be told."""
    spelled = distinct_values(values)
    if all(truth(value) is not None for value in spelled):
        yes_is_left = _says_left(header) is not False
        leaving = tuple(value for value in spelled if truth(value) == yes_is_left)
        return leaving or _opposite(spelled)
    senses = {value: _says_left(str(value)) for value in spelled}
    if any(senses.values()) and len(spelled) > 2:  # beside a plain "closed", an inactive client has not left
        plain = [value for value in spelled if senses[value] and not mentions(str(value), WORDS["absent"])]
        senses |= {v: False for v in spelled if plain and mentions(str(v), [*WORDS["absent"], *WORDS["undecided"]])}
    if None in senses.values() and not (len(spelled) == 2 and any(senses.values())):
        return ()
    return tuple(value for value, left in senses.items() if left)


def _opposite(spelled: list[Scalar]) -> tuple[Scalar, ...]:
    """For a flag that has shown one value so far, the other, so that a later month's leavers are recognised."""
    if not spelled:
        return ()
    value = spelled[0]
    if isinstance(value, str):
        return ("No" if truth(value) else "Yes",)
    return (not value if isinstance(value, bool) else 1 - value,)


def _says_left(phrase: str) -> bool | None:
    """A negation counts before its word only, so `Churn (Yes/No)` keeps its sense."""
    for senses, left in (([*LEFT, *WORDS["absent"]], True), (STAYED, False)):
        for place, word in enumerate(words(phrase)):
            if mentions(word, senses):
                return left != any(earlier in WORDS["negations"] for earlier in words(phrase)[:place])
    return None
