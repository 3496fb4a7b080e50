"""Who was treated and who was held out, in a campaigns table or in a column of the clients table."""

import pandas as pd

from churn_engine.data.parsing.text import truth
from churn_engine.data.report import examples, quoted
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, lists

TREATED, CONTROL = "treated", "control"
UNNAMED = "Campaign"
MOST_ARMS = 8
WORDS = lists("campaigns")


def says(text: object, *kinds: str) -> bool:
    return is_only(str(text), [phrase for kind in kinds for phrase in WORDS[kind]], WORDS["fillers"])


def arm_of(header: str, value: object) -> str:
    """`CONTROL`, `TREATED`, or the value itself where it names one treatment of several."""
    if (is_yes := truth(str(value))) is not None:
        is_about_control = says(header, "control")
        return CONTROL if is_yes == is_about_control else TREATED
    if says(value, "control", "uncontacted") or str(value).casefold() in ("none", "c"):
        return CONTROL
    return TREATED if says(value, "treated") and not any(map(str.isdigit, str(value))) else str(value)


def arms(header: str, values: pd.Series) -> pd.Series:
    return values.map({value: arm_of(header, value) for value in values.dropna().unique()}).astype("str")


def holds_groups(header: str, values: pd.Series) -> bool:
    """Whether a column plainly tells a campaign's control group from the rest."""
    distinct = values.dropna().unique()
    if not 1 < len(distinct) <= MOST_ARMS:
        return False
    if all(truth(str(value)) is not None for value in distinct):
        return says(header, "control", "treated_flags")
    kinds = ("control", "uncontacted") if says(header, "headers") else ("control",)
    return any(says(value, *kinds) for value in distinct)


def complete_campaigns(sheet: Sheet, table: pd.DataFrame, header: str) -> pd.DataFrame:
    """Every column is there afterwards, so that tables of different deliveries can be joined."""
    blanks = {"campaign": "str", "date": "datetime64[us]", "cost": "float"}
    table = table.assign(**{n: pd.Series(index=table.index, dtype=t) for n, t in blanks.items() if n not in table})
    group = arms(sheet.spec.columns.get("group", header), table["group"])
    named = sorted(set(group.dropna()) - {TREATED})
    if named and CONTROL not in named:
        codes = f'codes.group = {{ {quoted(named[-1])} = "control" }} under {sheet.section}'
        sheet.report.warn(f"None of the groups {examples(named)} is known as the control. If one is, set {codes}.")
    table = table.assign(campaign=table["campaign"].fillna(UNNAMED), group=group, cost=table["cost"].astype(float))
    return table[["client_id", "group", *blanks]]
