"""What an undated column may say about past months. It shows the day of the extract, which was their future."""

from typing import Literal

import numpy as np
import pandas as pd

from churn_engine.data.extract.columns import WORDS
from churn_engine.data.extract.records import Months
from churn_engine.data.mapping import describe
from churn_engine.data.parsing.kinds import infer
from churn_engine.data.settings import ColumnSettings
from churn_engine.data.sheet import Added, Addition, Sheet
from churn_engine.data.tables import dating
from churn_engine.data.vocabulary import lists, mentions
from churn_engine.schema import Kind

Lasts = Literal["always", "slow", "today"]
REASONS: dict[Lasts, str] = {
    "slow": "as on the day of the extract, so it describes clients and is no input for past months",
    "today": "as on the day of the extract, so it is blank in past months and is no input",
}


def over_months(sheet: Sheet, months: Months, left: np.ndarray, inputs: set[str], opening: str | None) -> Added:
    """The clients table's columns in each of `months`. The owner has said that `inputs` hold for all of them."""
    is_latest, found = months.month == np.datetime64(months.today, "M"), Added()
    for header in sheet.cells:
        cells = pd.Series(sheet.cells[header].array.take(months.client))
        if header == opening:
            found[header] = Addition(cells, ColumnSettings(role="ignored"), "gives the tenure")
        elif header in inputs or dating.is_birth(header) or describe.is_identifying_name(header):
            found[header] = Addition(cells)
        else:
            kind, values = infer(sheet, header)
            if describe.meanings({header: (kind, values)}, ()).get(header) == "age":
                found[header] = Addition(_ages(sheet, values, months), reason="counted back to each month")
            elif (lasts := _lasts(header, kind, values)) == "always":
                found[header] = Addition(cells)
            else:
                is_kept = is_latest | (left & (kind != "number")) | (lasts == "slow")
                cells = cells.astype("Int64") if cells.dtype.kind in "iu" and kind != "number" else cells
                found[header] = Addition(
                    cells.where(is_kept), ColumnSettings(role="ignored", kind=kind), REASONS[lasts]
                )
    return found


def _lasts(header: str, kind: Kind, values: pd.Series) -> Lasts:
    if describe.personal_role(header, kind, values) or mentions(header, lists("roles")["sensitive"]):
        return "always"
    if kind == "date" or mentions(header, WORDS["momentary"]):
        is_fixed = kind != "date" and mentions(header, WORDS["lasting"])
        return "always" if is_fixed else "today"
    if mentions(header, WORDS["lasting"]):
        return "always"
    if kind == "flag" or mentions(header, WORDS["slow"]):
        return "slow"
    return "today" if kind == "number" else "always"


def _ages(sheet: Sheet, todays: pd.Series, months: Months) -> pd.Series:
    """Without a date of birth, a birthday is taken to be half a year before the extract."""
    if birth := dating.birth_dates(sheet, {}):
        return dating.ages(pd.Series(birth[1].to_numpy()[months.client]), pd.Series(months.days))
    ago = np.datetime64(months.today, "M").astype(int) - months.month.astype(int)
    return pd.Series(todays.to_numpy(float, na_value=np.nan)[months.client] - (ago + 6) // 12)
