"""What a term may mean, and the choice among its senses."""

from collections.abc import Callable

from assistant.planner.language.tags import Sense, Tag, Unclear
from churn_engine.schema import Scalar
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn

# Senses whose scores differ by less than this are equally good.
TIE = 0.03

Wanted = Callable[[Sense], bool]


def is_column(sense: Sense) -> bool:
    return not sense.values


def is_value(sense: Sense) -> bool:
    return bool(sense.values) and not sense.plain


def is_number(sense: Sense) -> bool:
    return not sense.values and sense.column.kind == "number"


def is_label(sense: Sense) -> bool:
    return sense.column.role == "label"


def is_score(sense: Sense) -> bool:
    return sense.column.role == "score"


def is_own(sense: Sense) -> bool:
    """Whether it is of the table's own columns, other than the label."""
    return sense.column.role not in ("score", "label")


def can_be(tag: Tag, wanted: Wanted) -> bool:
    return tag.kind == "term" and any(map(wanted, tag.senses))


def likeliest(tag: Tag, wanted: Wanted) -> bool:
    """Whether a term's best sense is of the wanted sort."""
    usable = [sense for sense in tag.senses if not sense.plain]
    return tag.kind == "term" and bool(usable) and wanted(max(usable, key=lambda sense: sense.score))


def best_columns(tag: Tag) -> set[str]:
    """The columns that a tag's words fit best."""
    usable = [sense for sense in tag.senses if not sense.plain]
    return {sense.column.name for sense in usable if sense.score + TIE > max(other.score for other in usable)}


def chosen(tag: Tag, wanted: Wanted) -> Sense:
    """The best sense of the wanted sort. Two equally good columns mean a question back."""
    senses = sorted(filter(wanted, tag.senses), key=lambda sense: -sense.score)
    rivals = {sense.column.name: sense for sense in senses if sense.score > senses[0].score - TIE}
    if len(rivals) > 1:
        choices = [" ".join([sense.column.title, *map(str, sense.values[:1])]) for sense in rivals.values()][:6]
        raise Unclear(f'By "{tag.text}", do you mean {listed(choices, "or")}?', tag, choices)
    return senses[0]


def picks_clients(tag: Tag) -> bool:
    """Whether a term is a condition on its own, as a value or the name of a yes/no input is."""
    return likeliest(tag, lambda sense: is_value(sense) or (sense.column.kind == "flag" and is_own(sense)))


def value_spelled(column: ProfiledColumn, *spellings: str) -> Scalar | None:
    return next((value for value in column.values if str(value).casefold() in spellings), None)


def is_yes_no(column: ProfiledColumn) -> bool:
    """A flag, or a category with "Yes" among its values."""
    return column.kind == "flag" or value_spelled(column, "yes") is not None
