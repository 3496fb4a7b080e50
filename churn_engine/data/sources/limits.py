"""The most that one table's source may hold, since it is read into memory."""

from pathlib import Path

from churn_engine.errors import UserError

MAX_BYTES = 2 * 2**30
MAX_CELLS = 500_000_000
MAX_COLUMNS = 2_000
MAX_WORKBOOK_BYTES = 2**30
MAX_WORKBOOK_PARTS = 10_000
MAX_WORKBOOK_CELLS = 50_000_000


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{path.name} holds over {limit / 2**20:,.0f} MB, the limit for such a file. Export less.")
