"""Finding who and when a row is about, and keeping one row for each."""

import pandas as pd

from churn_engine.data.parsing.dates import dates, looks_like_dates
from churn_engine.data.parsing.kinds import checked, is_measure
from churn_engine.data.parsing.text import ids, texts
from churn_engine.data.report import DUPLICATE, examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, key, lists, mentions, words

MOSTLY = 0.9
SHORTEST_CODE = 4
FEW_VALUES = 4
FEW_CONFLICTS = 0.05


def id_rank(name: str) -> int:
    """How plainly a name is a client's id: 4 for `client_id`, down to 1 for an account's, and 0 for none."""
    ids_ = lists("roles")["id"]
    around = [*ids_["marks"], *ids_["fillers"]]
    if key(name) == "clientid":
        return 4
    marked = any(word in ids_["marks"] for word in words(name))
    if marked and is_only(name, ids_["holders"], around) and not words(name)[-1].endswith("s"):
        return 3
    if is_only(name, ids_["alone"], around) or " ".join(words(name)) in ids_["holders"]:
        return 2
    return int(marked and is_only(name, ids_["accounts"], around) and not words(name)[-1].endswith("s"))


def find_id(sheet: Sheet, *, alone: bool) -> tuple[str | None, str]:
    """The id column and the reason. None stands for row numbers, which only a lone table may get."""
    ranks = {
        header: rank for header in sheet.cells if (rank := id_rank(header)) > 2 or (rank and is_varied(sheet, header))
    }
    if best := max(ranks.values(), default=0):
        named = [header for header, rank in ranks.items() if rank == best]
        return _only(sheet, [header for header in named if _is_distinct(sheet, header)] or named), "named as an id"
    if codes := [header for header in sheet.cells if _looks_like_ids(sheet, header)]:
        sheet.report.warn(
            f"{_only(sheet, codes)!r} was taken for the client's id. If it is not, name the id with --id."
        )
        return codes[0], "the only column of distinct codes"
    if not alone or any(_is_month_name(header) and _repeats_as_dates(sheet, header) for header in sheet.cells):
        raise sheet.error("no column is plainly the client's id", "Name it with --id")
    counters = [h for h in sorted(sheet.cells) if is_row_number_name(h) and sheet.cells[h].is_unique]
    return (counters[0], "numbers the rows, and nothing else is an id") if counters else (None, "the row's number")


def is_varied(sheet: Sheet, header: str) -> bool:
    """A column's name is not enough to make it an id or personal: `member` and `phone` may hold Yes and No."""
    values = texts(sheet.cells[header]).str.lower()
    return bool(values.nunique() > min(FEW_VALUES, values.count() / 2))


def is_row_number_name(name: str) -> bool:
    return is_only(name, lists("roles")["row_numbers"], [])


def find_month(sheet: Sheet, id_header: str) -> str | None:
    """The column that tells a client's rows apart, where clients have several."""
    client = sheet.cells[id_header]
    clients = client.nunique()
    if clients == len(client):
        return None
    named = [header for header in sorted(sheet.cells) if _is_month_name(header) and header != id_header]
    telling = [h for h in named if len(sheet.cells[[id_header, h]].drop_duplicates()) > clients / MOSTLY]
    return min(telling, key=lambda header: (key(header) != "month", not mentions(header, ["month"])), default=None)


def read_keys(sheet: Sheet, id_header: str | None, month_header: str | None, date_format: str | None) -> pd.DataFrame:
    """`client_id` and `month` for the rows that have them. The others are set aside."""
    if id_header is None:
        sheet.report.warn("There is no id column, so clients are numbered by row. Name one with --id.")
        sheet.report.duplicates = int(sheet.cells.duplicated().sum())
        return pd.DataFrame({"client_id": (sheet.cells.index + 1).astype("str")}, index=sheet.cells.index)
    client = ids(sheet, id_header)
    sheet.set_aside(client.isna(), "no client id")
    sheet.set_aside(client.str.lower().isin(lists("values")["totals"]), "total line")
    keys = client.loc[sheet.cells.index].to_frame("client_id")
    if month_header:
        keys["month"] = checked(sheet, month_header, dates(sheet, month_header, date_format, monthly=True), "dates")
        sheet.set_aside(keys["month"].isna(), "no month")
    if sheet.cells.empty:
        raise sheet.error(f"no row has a value in {month_header or id_header!r}", "Name the id column with --id")
    return keys.dropna()


def one_row_each(sheet: Sheet, table: pd.DataFrame, keys: list[str], remedy: str) -> pd.DataFrame:
    """Drop exact repeats. Rows that disagree about one key are all set aside if few, since none is plainly right."""
    shared = table[table.duplicated(keys, keep=False)]
    if shared.empty:
        return table
    counters = [name for name in table if is_row_number_name(name)]
    repeats = shared.sort_values([*keys, *counters]).drop(columns=counters).duplicated()
    versions = shared.drop(repeats.index[repeats])
    disputed = versions.loc[versions.duplicated(keys, keep=False), keys[0]]
    cause = f"{len(disputed):,} rows share their {' and '.join(keys)} with a different row ({examples(disputed)})"
    if len(disputed) > FEW_CONFLICTS * len(table):
        raise sheet.error(cause, remedy)
    if len(disputed):
        sheet.report.warn(f"{cause}, and were set aside.")
    sheet.report.put_aside(DUPLICATE, int(repeats.sum()))
    sheet.report.put_aside(f"different rows for one {' and '.join(keys)}", len(disputed))
    return table.drop([*repeats.index[repeats], *disputed.index])


def _only(sheet: Sheet, headers: list[str]) -> str:
    if len(headers) > 1:
        raise sheet.error(f"{examples(headers, 6)} could each be the client's id", "Name one with --id")
    return headers[0]


def _is_distinct(sheet: Sheet, header: str) -> bool:
    return bool(sheet.cells[header].nunique() >= MOSTLY * len(sheet.cells))


def _is_month_name(name: str) -> bool:
    month = lists("roles")["month"]
    return is_only(name, month["names"], month["fillers"]) and "months" not in words(name)


def _repeats_as_dates(sheet: Sheet, header: str) -> bool:
    return mentions(header, ["month", "period", "snapshot"]) and dates(sheet, header, monthly=True).nunique() > 1


def _looks_like_ids(sheet: Sheet, header: str) -> bool:
    """Distinct codes: letters with digits, or digits of one length, under a name that measures nothing."""
    described = mentions(header, [*lists("roles")["identifying"]["names"], *lists("roles")["dates"]])
    if described or not _is_distinct(sheet, header):
        return False
    text = texts(sheet.cells[header]).dropna()
    if text.empty or is_row_number_name(header):
        return False
    if text.str.isdigit().all():
        one_length = text.str.len().nunique() == 1 and len(text.iloc[0]) >= SHORTEST_CODE
        return bool(one_length and text.nunique() >= 0.99 * len(text) and not is_measure(header))
    coded = text.str.fullmatch(r"[\w\-/]+") & text.str.contains("[A-Za-z]")
    return bool(coded.mean() > MOSTLY and not looks_like_dates(text) and text.str.contains(r"\d").mean() > MOSTLY)
