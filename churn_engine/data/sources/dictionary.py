"""A workbook's sheet that describes the columns of another."""

from collections.abc import Sequence

from churn_engine.data.vocabulary import key

Rows = Sequence[Sequence[str]]


def descriptions(rows: Rows, headers: Sequence[str]) -> dict[str, str]:
    """Each header's longest text in these rows, or nothing unless one of their columns lists most of the headers."""
    named = {key(header): header for header in headers if header.strip()}
    for place in range(len(rows[0]) if rows else 0):
        found = {named[key(row[place])]: row[place + 1 :] for row in rows if key(row[place]) in named}
        if len(found) > max(1, min(len(named), len(rows)) / 2):
            return {header: max(cells, key=len, default="").strip() for header, cells in found.items()}
    return {}
