"""Finding a column of ours under the other names that banks give it."""

from churn_engine.data.mapping.id_and_month import id_rank
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import is_only, lists


def client_header(sheet: Sheet, id_header: str | None) -> str | None:
    named = [header for header in sheet.cells if id_rank(header) > 2]
    return sheet.find("client_id", *filter(None, [id_header]), *(named if len(named) == 1 else []))


def find_header(sheet: Sheet, name: str) -> str | None:
    """The one header that says our name or another for it, also abbreviated or with a currency: `Txn Amt (GBP)`."""
    currencies = {*lists("values")["currency_codes"], *lists("values")["currency_signs"]}
    for phrase in (name, *lists("roles")["table_columns"].get(name, [])):
        worded = [header for header in sheet.cells if is_only(header, [phrase], currencies)]
        if header := sheet.find(phrase, *(worded if len(worded) == 1 else [])):
            return header
    return None
