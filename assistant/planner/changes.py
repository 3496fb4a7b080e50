"""The changes of a what-if: "had three products", "raise the balance by 10%", "became active"."""

from assistant.planner.binding import column_for, in_column_units, plain_number
from assistant.planner.conditions import is_testable, with_tests
from assistant.planner.context import Context
from assistant.planner.lexicon import is_yes_no, value_spelled
from assistant.planner.tags import (
    Tag,
    Tags,
    Unclear,
    beside,
    can_be,
    chosen,
    first,
    is_number,
    merged,
    of_kind,
    rewrite,
    swapped,
)
from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments.base import Condition
from tools.arguments.models import Change

BREAKS = ("stop", "comma", "and", "if")
SIGNALS = ("literacy_score", "voice_emotion")


def take_changes(tags: Tags, context: Context, *, one_client: bool) -> tuple[Tags, list[Change]]:
    """The changes, and the tags that are left to say whom they are for."""
    tags = rewrite(tags, "ordinal (?=term)", lambda run: [merged("amount", run, numbers=(int(run[0].value),))])
    tags = rewrite(tags, "again of? (amount|term|in)+", _without_old_value)
    changes: list[Change] = []
    for amount in of_kind(tags, "amount"):
        ranged = amount.value not in ("", "=") and not (
            amount.value == "between" and amount.unit != "s" and _verb(tags, amount)
        )
        best = None if ranged or not _is_changed(tags, amount, one_client) else column_for(tags, amount, context)
        if best and best.column.kind == "number" and _is_input(best.column):
            changes.append(_amount_change(tags, amount, best.column, context))
            tags = swapped(tags, [amount, *filter(None, [best.term])])
        elif best and best.column.kind == "number" and best.term:
            raise UserError("A score cannot be set: it comes from the models. Change an input, and I will score again.")
    for verb in of_kind(tags, "change"):
        terms = [tag for tag in _clause(tags, verb) if can_be(tag, lambda s: is_number(s) and _is_input(s.column))]
        extra = verb.text.casefold() in ("another", "extra", "additional", "added", "add", "adds")
        if terms and (verb.value[0].isdigit() or extra):
            column = chosen(terms[0], is_number).column.name
            changes.append(
                Change(column=column, op="add", value=1)
                if extra
                else Change(column=column, op="multiply", value=float(verb.value))
            )
            tags = swapped(tags, terms[:1])
    tags = [
        merged("not", [tag])
        if tag.kind == "drop"
        or (tag.kind == "change" and tag.value in ("off", "down"))
        and can_be(beside(tags, tag, 1, ("verb", "person", "refer")), is_testable)
        else tag
        for tag in tags
    ]
    return _take_settings(_with_separate_tests(tags, context), changes, context, one_client=one_client)


def _without_old_value(run: Tags) -> Tags | None:
    return [] if run[0].text.casefold() in ("instead", "rather") and run[1].kind == "of" else None


def _with_separate_tests(tags: Tags, context: Context) -> Tags:
    return with_tests(tags, context)


def _is_input(column: ProfiledColumn) -> bool:
    return column.role not in ("score", "label") or column.name in SIGNALS


def _clause(tags: Tags, tag: Tag) -> Tags:
    at = tags.index(tag)
    start = max((place for place in range(at) if tags[place].kind in BREAKS), default=-1) + 1
    end = next((place for place in range(at, len(tags)) if tags[place].kind in BREAKS), len(tags))
    return tags[start:end]


def _verb(tags: Tags, amount: Tag) -> Tag | None:
    """The word that says how an amount changes its column: the nearest in its clause, or else the one before."""
    after = beside(tags, amount, 1, ("term",))
    if after.kind == "more":
        return after
    verbs = [
        tag for tag in _clause(tags, amount) if tag.kind == "change" and (tag.start < amount.start or tag is after)
    ]
    earlier = [tag for tag in of_kind(tags, "change") if tag.start < amount.start]
    return verbs[-1] if verbs else earlier[-1] if earlier and beside(tags, amount, -1).kind in ("by", "to") else None


def _is_changed(tags: Tags, tag: Tag, one_client: bool) -> bool:
    """For a group, what follows the verb is changed, and what comes before it or after "for" says who."""
    if one_client:
        return True
    clause = tags[: tags.index(tag)]
    if beside(tags, tag, -1, ("clients", "test", "with", "who", "verb", "in", "all", "term", "not")).kind in (
        "of",
        "among",
    ) and beside(tags, tag, -1).kind not in ("by", "to"):
        return False
    if beside(tags, tag, -1).kind in ("by", "to") or beside(tags, tag, 1).kind == "more":
        return True
    opening = first(clause, "if")
    said = clause[clause.index(opening) :] if opening else clause
    verbs = [other for other in of_kind(said, "change", "verb") if beside(tags, other, -1).kind != "who"]
    return (
        bool(verbs)
        and beside(tags, tag, 1).kind != "clients"
        and beside(tags, tag, 1, ("clients", "test")).kind not in ("to", "change")
    )


def _amount_change(tags: Tags, amount: Tag, column: ProfiledColumn, context: Context) -> Change:
    verb, link = _verb(tags, amount), beside(tags, amount, -1)
    number = in_column_units(amount, column, context)[0][-1]
    sign = {"up": 1, "desc": 1, "down": -1, "asc": -1}.get(verb.value if verb else "", 0)
    if link.kind == "bound":
        sign = 1
    if not sign or link.kind == "to" or amount.value == "between":
        return Change(column=column.name, value=plain_number(number))
    if amount.unit == "percent" and column.unit != "rate":
        return Change(column=column.name, op="multiply", value=round(1 + sign * amount.numbers[0] / 100, 12))
    return Change(column=column.name, op="add", value=plain_number(sign * number))


def _take_settings(
    tags: Tags, changes: list[Change], context: Context, *, one_client: bool
) -> tuple[Tags, list[Change]]:
    catalog = context.view.catalog
    for test in of_kind(tags, "test"):
        parts = [part for part in test.where if isinstance(part, Condition) and _is_input(catalog[part.column])]
        if not parts or not _is_changed(tags, test, one_client):
            continue
        if beside(tags, test, -1).text.casefold() == "from" and beside(tags, test, 1, ("term",)).kind == "to":
            tags = swapped(tags, [test]) if one_client else tags
            continue
        changes += [_setting(part, catalog[part.column], test) for part in parts]
        tags = swapped(tags, [test])
    return tags, list({change.column: change for change in changes}.values())


def _setting(test: Condition, column: ProfiledColumn, tag: Tag) -> Change:
    if test.op == "=":
        return Change(column=column.name, value=test.values[0])
    others = [value for value in column.values if value not in test.values]
    if test.op == "!=" and len(others) == 1:
        return Change(column=column.name, value=others[0])
    if test.op == "!=" and is_yes_no(column) and (yes := value_spelled(column, "yes")):
        return Change(column=column.name, value=yes)
    raise Unclear(f'Which value should {column.title} take? "{tag.text}" allows more than one.')
