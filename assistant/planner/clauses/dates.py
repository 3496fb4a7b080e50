"""Years, months and days as conditions on a table's date columns."""

import datetime

from assistant.planner.clauses.amounts import TIME_UNITS
from assistant.planner.context import Context
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, first, merged, of_kind, rewrite, swapped
from assistant.planner.language.terms import can_be, chosen, is_number
from tools.arguments import Condition
from tools.time_words import month_words

YEARS = range(1950, 2100)
DAY = datetime.timedelta(days=1)


def with_dates(tags: Tags, context: Context) -> Tags:
    """Each date becomes a `date` tag whose numbers are its first and last day, and a `test` if it has a column."""
    tags = rewrite(tags, "date | number? month (number comma?)? number", _dated)
    columns = [column for column in context.view.catalog if column.kind == "date" and column.role != "month"]
    if not columns:
        return tags
    tags = [_year(tags, tag) for tag in tags]

    def tested(run: Tags) -> Tags | None:
        terms = [tag for tag in tags if can_be(tag, _is_date)]
        if not terms and len(columns) > 1:
            return None
        term = min(terms, key=lambda tag: abs(tag.start - run[0].start), default=None)
        column = chosen(term, _is_date).column if term else columns[0]
        return [merged("test", run, where=(_condition(column.name, run),))]

    tags = rewrite(tags, "between date (and|to) date | date to date | compare? date bound?", tested)
    for term in [tag for tag in tags if can_be(tag, _is_date) and beside(tags, tag, 1, ("in", "verb")).kind == "test"]:
        tags = swapped(tags, [term])
    return tags


def back_to_month(run: Tags, context: Context) -> Tags | None:
    """ "In March", where the data holds that month, is the period of a trend that starts there."""
    (link, named), view = run, context.view
    latest = view.manifest.as_of
    if link.value not in ("", "since") or not (latest and named.numbers and view.catalog.with_role("month")):
        return None
    back = (latest.month - named.numbers[0]) % 12
    if named.kind == "date":
        day = datetime.date.fromordinal(int(named.numbers[0]))
        back = 12 * (latest.year - day.year) + latest.month - day.month
    ((held,),) = view.rows("SELECT date_diff('month', min(month), max(month)) FROM history")
    if not 0 <= back <= (held or 0):
        raise Unclear(f'The data does not hold "{named.text}". Its latest month is {month_words(latest)}.')
    return [merged("period", run, value="past", numbers=((back + 1) * TIME_UNITS["months"],))]


def _is_date(sense: Sense) -> bool:
    return sense.column.kind == "date"


def _span(run: Tags, year: int, month: int | None = None, day: int | None = None) -> Tags | None:
    try:
        start = datetime.date(year, month or 1, day or 1)
        following = datetime.date(year + (month in (None, 12)), (month or 12) % 12 + 1, 1)
    except (ValueError, OverflowError):
        return None
    return [merged("date", run, numbers=(start.toordinal(), (start if day else following - DAY).toordinal()))]


def _dated(run: Tags) -> Tags | None:
    if run[0].kind == "date":
        return _span(run, *map(int, run[0].value.split("-"))) or [merged("month", run)]
    *days, year = (int(tag.numbers[0]) for tag in of_kind(run, "number"))
    return _span(run, year, int(of_kind(run, "month")[0].numbers[0]), *days[:1]) if year in YEARS else None


def _year(tags: Tags, tag: Tag) -> Tag:
    if tag.kind != "number" or not tag.text.isdigit() or tag.numbers[0] not in YEARS:
        return tag
    neighbours = [beside(tags, tag, -1, ("compare", "verb", "of")), beside(tags, tag, 1)]
    if any(can_be(other, is_number) and not other.weak and not can_be(other, _is_date) for other in neighbours[:1]):
        return tag
    comparison = beside(tags, tag, -1)
    if comparison.kind == "compare" and not comparison.value.isalpha():
        return tag
    return (_span([tag], int(tag.numbers[0])) or [tag])[0]


def _condition(column: str, run: Tags) -> Condition:
    days = [datetime.date.fromordinal(int(day)).isoformat() for tag in of_kind(run, "date") for day in tag.numbers]
    comparison = first(run, "bound", "compare")
    match comparison.value if comparison else "=":
        case "after" | ">":
            return Condition(column=column, op=">", values=(days[-1],))
        case "since" | ">=":
            return Condition(column=column, op=">=", values=(days[0],))
        case "before" | "<":
            return Condition(column=column, op="<", values=(days[0],))
        case "<=":
            return Condition(column=column, op="<=", values=(days[-1],))
    return Condition(column=column, op="between", values=(days[0], days[-1]))
