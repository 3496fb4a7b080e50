"""Finding the columns that say who and when a row is about."""

from churn_engine.data.parsing.dates import dates, looks_like_dates
from churn_engine.data.parsing.kinds import is_measure
from churn_engine.data.parsing.text import texts
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, key, lists, mentions, words

MOSTLY = 0.9
SHORTEST_CODE = 4
FEW_VALUES = 4
MONTH_WORDS = ("month", "period", "snapshot")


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
    """The id column and the reason. Only a lone table may have none."""
    ranks = {
        header: rank for header in sheet.cells if (rank := id_rank(header)) > 2 or (rank and is_varied(sheet, header))
    }
    if best := max(ranks.values(), default=0):
        named = [header for header, rank in ranks.items() if rank == best]
        distinct = [header for header in named if len(named) > 1 and _is_distinct(sheet, header)]
        spoken = [header for header in distinct if not alone and words(header)[-1] != "key"]  # not a warehouse's own
        return _only(sheet, spoken or distinct or named), "named as an id"
    for fits, why in ((_is_someones_id, "the only id that tells rows apart"), (_has_codes, "the only distinct codes")):
        if found := [header for header in sheet.cells if fits(sheet, header)]:
            sheet.report.warn(f"{_only(sheet, found)!r} was taken for the client's id. If it is not, use --id.")
            return found[0], why
    if not alone or any(is_month_name(header) and _repeats_as_dates(sheet, header) for header in sheet.cells):
        raise sheet.error("no column is plainly the client's id", "Name it with --id")
    counters = [h for h in sorted(sheet.cells) if is_row_number_name(h) and sheet.cells[h].is_unique]
    return (
        (counters[0], "numbers the rows, and nothing else is an id")
        if counters
        else (None, "made from the row's inputs")
    )


def is_varied(sheet: Sheet, header: str) -> bool:
    """A column's name is not enough to make it an id or personal: `member` and `phone` may hold Yes and No."""
    values = texts(sheet.cells[header]).str.lower()
    return bool(values.nunique() > min(FEW_VALUES, values.count() / 2))


def is_row_number_name(name: str) -> bool:
    return is_only(name, lists("roles")["row_numbers"], [])


def find_month(sheet: Sheet, id_header: str) -> str | None:
    """The column that tells a client's rows apart, where clients have several."""
    named = [header for header in sorted(sheet.cells) if is_month_name(header) and header != id_header]
    if not named or (clients := sheet.cells[id_header].nunique()) == len(sheet.cells):
        return None
    telling = [h for h in named if len(sheet.cells[[id_header, h]].drop_duplicates()) > clients / MOSTLY]
    return min(telling, key=lambda header: (key(header) != "month", not mentions(header, ["month"])), default=None)


def _only(sheet: Sheet, headers: list[str]) -> str:
    if len(headers) > 1:
        raise sheet.error(f"{examples(headers, 6)} could each be the client's id", "Name one with --id")
    return headers[0]


def _is_distinct(sheet: Sheet, header: str) -> bool:
    return bool(sheet.cells[header].nunique() >= MOSTLY * len(sheet.cells))


def is_month_name(name: str) -> bool:
    month = lists("roles")["month"]
    return is_only(name, month["names"], month["fillers"]) and "months" not in words(name)


def _repeats_as_dates(sheet: Sheet, header: str) -> bool:
    return mentions(header, MONTH_WORDS) and dates(sheet, header, monthly=True).nunique() > 1


def _is_described(name: str) -> bool:
    return mentions(name, [*lists("roles")["identifying"]["names"], *lists("roles")["dates"]])


def _is_someones_id(sheet: Sheet, header: str) -> bool:
    """An id of whatever the table lists, such as `student id`, that is distinct by itself or within each month."""
    name = words(header)
    marked = name[:1] == ("id",) or (name and name[-1] in lists("roles")["id"]["marks"])
    if not marked or _is_described(header) or is_row_number_name(header) or not is_varied(sheet, header):
        return False
    month = find_month(sheet, header)
    if month is None or not mentions(month, MONTH_WORDS):
        return _is_distinct(sheet, header)
    return len(sheet.cells[[header, month]].drop_duplicates()) >= MOSTLY * len(sheet.cells)


def _has_codes(sheet: Sheet, header: str) -> bool:
    """Distinct codes: letters with digits, or digits of one length, under a name that measures nothing."""
    if _is_described(header) or not _is_distinct(sheet, header):
        return False
    text = texts(sheet.cells[header]).dropna()
    if text.empty or is_row_number_name(header):
        return False
    if text.str.isdigit().all():
        one_length = text.str.len().nunique() == 1 and len(text.iloc[0]) >= SHORTEST_CODE
        return bool(one_length and text.nunique() >= 0.99 * len(text) and not is_measure(header))
    coded = text.str.fullmatch(r"[\w\-/]+") & text.str.contains("[A-Za-z]")
    return bool(coded.mean() > MOSTLY and not looks_like_dates(text) and text.str.contains(r"\d").mean() > MOSTLY)
