"""The columns of the tables beside `clients`, and finding them under the names that banks give them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from churn_engine.data.mapping.id_and_month import id_rank
from churn_engine.data.parsing.dates import looks_like_dates
from churn_engine.data.parsing.text import TextType, clean, factorized, matches
from churn_engine.data.report import examples
from churn_engine.data.sheet import Sheet, is_text
from churn_engine.data.tables.campaigns import holds_groups
from churn_engine.data.vocabulary import is_only, key, lists, mentions
from churn_engine.errors import UserError
from churn_engine.wording import listed

Headers = dict[str, str]  # by our name for the column
EXTRACT = lists("extract")
ID = lists("roles")["id"]
BARE_IDS = ("id", "uuid", "guid", "uid", "key")
REFERRED_TO = [*ID["holders"], *EXTRACT["account_ids"], "holder", "owner"]
SENTENCE_WORDS = 5
FEW_SPELLINGS = 10


@dataclass(frozen=True)
class Shape:
    filled: tuple[str, ...]  # a row without one of these is set aside
    present: tuple[str, ...] = ()  # must be there, and may be blank
    optional: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    signals: bool = False  # every other numeric column is kept
    text: TextType = "category"  # a third of the memory, in a long table


SHAPES = {
    "transactions": Shape(
        ("client_id", "date", "amount"), optional=("institution", "kind", "product", "balance", "description")
    ),
    "activity": Shape(("client_id", "date"), signals=True),
    "balances": Shape(("client_id", "month", "product", "balance")),
    "context": Shape(("month",), unique=("month",), signals=True),
    "literacy": Shape(("client_id", "score"), optional=("date",), unique=("client_id", "date"), text="str"),
    "calls": Shape((), optional=("client_id", "date", "audio", "emotion", "speaker"), text="str"),
    "campaigns": Shape(("client_id", "group"), optional=("campaign", "date", "cost"), text="str"),
    "complaints": Shape(("client_id", "date"), ("text",), text="str"),
}


def require_headers(sheets: Iterable[Sheet], id_header: str | None) -> dict[str, Headers]:
    """Each table's headers. One error names all that are missing, so that one edit of the settings will do."""
    found, problems = {}, []
    for sheet in sheets:
        headers = found[sheet.report.name] = _headers(sheet, id_header)
        missing = _missing(sheet, headers)
        if missing and len(sheet.cells):
            cause = f"there is no column {listed(map(repr, missing), 'or')} among {examples(sheet.cells, 30)}"
            settings = listed(f'columns.{name} = "..."' for name in missing)
            problems.append(sheet.error(cause, f"Name what to use as {settings} under {sheet.section}"))
        elif missing:  # a month without rows has no values to tell its columns by
            sheet.cells = sheet.cells.assign(**dict.fromkeys(missing, pd.Series(dtype="str")))
            headers |= {name: name for name in missing}
    if problems:
        raise UserError(" ".join(map(str, problems)))
    return found


def _missing(sheet: Sheet, headers: Headers) -> list[str]:
    shape = SHAPES[sheet.report.name]
    needed = [*shape.filled, *shape.present]
    if sheet.report.name == "calls":
        needed += [] if "audio" in headers else ["emotion"]
        needed += ["date"] if "client_id" in headers and "audio" not in headers else []
    return [name for name in needed if name not in headers]


def _headers(sheet: Sheet, id_header: str | None) -> Headers:
    found = named_headers(sheet, id_header)
    for name in _wanted(sheet):
        if name not in found and (header := _evident(sheet, name, found.values())):
            found[name] = header
            remedy = f'If it is not, set columns.{name} to another, or to "", under {sheet.section}'
            sheet.report.warn(f"Column {header!r} was taken for the {name}. {remedy}.")
    return {name: found[name] for name in _wanted(sheet) if name in found}


def _wanted(sheet: Sheet) -> list[str]:
    """Our columns, less those that the owner says the table lacks."""
    shape = SHAPES[sheet.report.name]
    return [name for name in (*shape.filled, *shape.present, *shape.optional) if sheet.spec.columns.get(name) != ""]


def header_of(sheet: Sheet, name: str, remedy: str) -> str:
    """The column that a setting means, by the source's name for it or by ours."""
    if not sheet.find(name) and sheet.report.name in SHAPES and name != "client_id":
        named = named_headers(sheet, None)
        if header := named.get(name) or _evident(sheet, name, named.values()):
            return header
    return sheet.require(name, remedy)


def named_headers(sheet: Sheet, id_header: str | None) -> Headers:
    found = {}
    for name in _wanted(sheet):
        header = client_header(sheet, id_header) if name == "client_id" else find_header(sheet, name)
        # A "type" of debit or credit says nothing of the kind.
        if header and not (name == "kind" != key(header) and is_direction(sheet.cells[header])):
            found[name] = header
    return found


def client_header(sheet: Sheet, id_header: str | None) -> str | None:
    named = [header for header in sheet.cells if id_rank(header) > 2]
    if id_header and sheet.report.name != "clients" and _is_rows_own_id(sheet, id_header):
        id_header = None
    return sheet.find("client_id", *filter(None, [id_header]), *(named if len(named) == 1 else []))


def _is_rows_own_id(sheet: Sheet, name: str) -> bool:
    """In an application's database every table has an `id`, and names its client or account in another column."""
    if key(name) not in BARE_IDS or not (header := sheet.find(name)):
        return False
    references = [other for other in sheet.cells if other != header and mentions(other, REFERRED_TO)]
    return any(mentions(other, ID["marks"]) for other in references) and sheet.cells[header].head(1000).is_unique


def find_header(sheet: Sheet, name: str) -> str | None:
    """The one header that says our name or another for it, also abbreviated or with a currency: `Txn Amt (GBP)`."""
    currencies = {*lists("values")["currency_codes"], *lists("values")["currency_signs"], "lcy"}
    for phrase in (name, *lists("roles")["table_columns"].get(name, [])):
        worded = [header for header in sheet.cells if is_only(header, [phrase], currencies)]
        if header := sheet.find(phrase, *(worded if len(worded) == 1 else [])):
            return header
    return None


def _evident(sheet: Sheet, name: str, taken: Collection[str]) -> str | None:
    """The only column left that could be this one of ours."""
    if name == "amount":
        return money_header(sheet)
    if name == "text":
        return text_header(sheet, 1)
    fitting = [header for header in sheet.cells if header not in taken and _could_be(name, header, sheet.cells[header])]
    if name == "description" and len(fitting) > 1:  # the others describe a code
        fitting = [max(fitting, key=lambda header: sheet.cells[header].head(5000).nunique())]
    if name == "date" and len(fitting) > 1:
        fitting = [h for h in fitting if not mentions(h, [*EXTRACT["loading"], *EXTRACT["closing"], "value"])]
    return fitting[0] if len(fitting) == 1 else None


def money_header(sheet: Sheet) -> str | None:
    """The amount, by its name or as the only column of money that is no balance."""
    named = [h for h in sheet.cells if mentions(h, EXTRACT["amounts"]) and not mentions(h, ["balance", "date"])]
    return find_header(sheet, "amount") or (named[0] if len(named) == 1 else None)


def text_header(sheet: Sheet, fewest_words: int) -> str | None:
    """The column with the longest texts, if they have so many words. Short ones need a name that says text."""
    heads = {header: clean(_head(cells)) for header, cells in sheet.cells.items()}
    lengths = {header: text.str.count(r"\pL{2,}").mean() for header, text in heads.items() if text.count()}
    fitting = [
        h for h, n in lengths.items() if n >= (fewest_words if mentions(h, EXTRACT["texts"]) else SENTENCE_WORDS)
    ]
    return max(fitting, key=lengths.__getitem__, default=None)


def _could_be(name: str, header: str, cells: pd.Series) -> bool:
    hints = lists("roles")["table_hints"]
    if mentions(header, hints["unrelated"]):
        return False
    if name in ("date", "month"):
        is_named = mentions(header, [name]) and _head(cells).str.isdigit().all() and cells.count() > 0
        return cells.dtype.kind == "M" or is_named or (is_text(cells) and looks_like_dates(_distinct(cells)))
    if name == "description":
        return mentions(header, EXTRACT["texts"]) and _head(cells).str.contains(r"\pL{3}").mean() > 0.5
    if name == "institution":  # the bank's own code would be in every row
        return is_only(header, ["bank"], ["code", "name", "partner", "to"]) and cells.hasnans and cells.nunique() > 1
    if name == "balance":
        return is_only(header, ["balance"], EXTRACT["running"])
    if name == "group":
        return holds_groups(header, cells)
    if name == "score":
        return mentions(header, hints[name])
    if name == "product":
        return is_only(header, hints[name], []) and _holds_words(cells)
    return name == "emotion" and mentions(header, hints[name]) and _holds_words(cells)


def _head(cells: pd.Series) -> pd.Series:
    return cells.dropna().head(500).astype("str")


def _distinct(cells: pd.Series) -> pd.Series:
    return clean(factorized(cells)[1]).dropna()


def _holds_words(cells: pd.Series) -> bool:
    """Names, as opposed to figures or account numbers."""
    text = _distinct(cells)
    return bool((text.str.contains(r"\pL{3}") & ~text.str.contains(r"\d{3}|\pL[-_]?\d")).sum() > len(text) / 2)


def is_direction(cells: pd.Series) -> bool:
    """Whether a column holds nothing but debit and credit, in one of their spellings."""
    if cells.head(100).nunique() >= FEW_SPELLINGS:
        return False
    outgoing, incoming, values = lists("values")["outgoing"], lists("values")["incoming"], cells.drop_duplicates()
    return bool(matches(values, outgoing).any() and matches(values, outgoing + incoming).all())
