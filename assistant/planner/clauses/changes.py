"""The changes of a what-if: "had three products", "raise the balance by 10%", "became active"."""

from dataclasses import replace
from itertools import combinations

from assistant.planner.clauses.amounts import TIME_UNITS
from assistant.planner.clauses.binding import Candidate, column_for, with_bound_amounts
from assistant.planner.clauses.conditions import is_testable, with_tests
from assistant.planner.clauses.logic import columns_of
from assistant.planner.clauses.units import in_column_units, plain_number
from assistant.planner.context import Context
from assistant.planner.language.tags import (
    Sense,
    Tag,
    Tags,
    Unclear,
    beside,
    cut_after,
    first,
    merged,
    of_kind,
    rewrite,
    swapped,
)
from assistant.planner.language.terms import (
    best_columns,
    can_be,
    chosen,
    is_column,
    is_label,
    is_number,
    is_value,
    is_yes_no,
    likeliest,
    value_spelled,
)
from churn_engine.errors import UserError
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import Condition
from tools.toolbox.what_if.arguments import Change

BREAKS = ("stop", "comma", "and", "if")
NOUN_PHRASE = ("clients", "those", "test", "with", "who", "verb", "in", "all", "term", "not", "and", "amount")
STEPS = {"up": 1, "desc": 1, "down": -1, "asc": -1}
SIGNALS = ("literacy_score", "voice_emotion")


def take_changes(tags: Tags, context: Context, *, one_client: bool) -> tuple[Tags, list[Change]]:
    """The changes, and the tags that are left to say whom they are for."""
    tags = rewrite(tags, "in amount term to amount", lambda run: run[2:] if run[0].says("from") else None)
    tags = rewrite(tags, "(?<=by) ordinal (?!term)", _as_percent)
    tags = rewrite(tags, "ordinal (?=term)", lambda run: [merged("amount", run, numbers=(int(run[0].value),))])
    tags = [_as_verb(tags, tag) for tag in tags]
    tags = rewrite(tags, "not (person|refer) (?=term)", lambda run: run[:1])
    changes: list[Change] = []
    stepped: list[range] = []
    for amount in [tag for tag in of_kind(tags, "amount") if _is_changed(tags, tag, one_client)]:
        if target := _target(tags, amount, context):
            changes.append(_amount_change(tags, amount, target.column, context))
            clause = _clause(tags, amount)
            stepped += [range(clause[0].start, clause[-1].end)] * (changes[-1].op != "set" and not one_client)
            tags = swapped(tags, [amount, *filter(None, [target.term])])
    for verb in of_kind(tags, "change"):
        terms = [tag for tag in _clause(tags, verb) if can_be(tag, _is_number_input)]
        extra = verb.says("extra")
        if terms and (verb.value[0].isdigit() or extra):
            column = chosen(terms[0], _is_number_input).column.name
            changes.append(
                Change(column=column, op="add" if extra else "multiply", value=1 if extra else float(verb.value))
            )
            tags = swapped(tags, terms[:1])
    tags = with_tests(with_bound_amounts(tags, context), context)
    # In "raise motor premiums by 10%", the clause has its change, so "motor" says whose.
    tests = [test for test in of_kind(tags, "test") if not any(test.start in clause for clause in stepped)]
    return _take_settings(tags, tests, changes, context, one_client=one_client)


def _as_percent(run: Tags) -> Tags | None:
    """ "By a fifth"."""
    parts = int(run[0].value)
    return [merged("amount", run, numbers=(100 / parts,), unit="percent")] if parts > 2 else None


def _as_verb(tags: Tags, tag: Tag) -> Tag:
    """ "Drops" and "cancels" deny a service, and lower a number."""
    after = beside(tags, tag, 1, ("verb", "person", "refer", "client", "own", "of"))
    ends = (
        tag.kind == "drop"
        or (tag.kind == "change" and tag.value in ("off", "down"))
        or likeliest(tag, is_label)
        or tag.says("ending")
    )
    if ends and likeliest(after, lambda sense: is_testable(sense) and is_column(sense) and is_input(sense.column)):
        return merged("not", [tag])
    if _is_given_up(tags, tag, after):
        return merged("not", [tag])
    if (
        tag.kind == "drop"
        or (ends and after.kind == "amount" and not tag.says("ongoing"))
        or (tag.kind == "more" and beside(tags, tag, -1).kind != "amount" and tag.says("lower"))
    ):
        return merged("change", [tag], value="down")
    return merged("change", [tag], value="up") if tag.says("plus") and after.kind == "amount" else tag


def _is_given_up(tags: Tags, verb: Tag, after: Tag) -> bool:
    """As in "left Germany", but not "former German clients"."""
    acts = beside(tags, verb, -1).kind in ("client", "clients", "person", "refer", "all", "and", "term")
    ends = likeliest(verb, is_label) or verb.says("ending") or verb.kind == "drop" or verb.value == "off"
    return acts and ends and likeliest(after, lambda sense: is_value(sense) and is_input(sense.column))


def _is_number_input(sense: Sense) -> bool:
    return is_number(sense) and is_input(sense.column)


def _target(tags: Tags, amount: Tag, context: Context) -> Candidate | None:
    """The column that an amount changes. A step, as in "by 10%", need not lie in the column's range."""
    verb = _verb(tags, amount)
    if amount.value not in ("", "=") and not (amount.value == "between" and amount.unit != "s" and verb):
        return None
    if verb and verb.senses:
        return Candidate(verb.senses[0].column, 1)
    terms = [tag for tag in _clause(tags, amount) if can_be(tag, _is_number_input)]
    if terms and (beside(tags, amount, -1).kind in ("by", "to") or (verb and verb.value in STEPS)):
        term = min(terms, key=lambda tag: (bool(tag.weak), abs(tags.index(tag) - tags.index(amount)), tag.start))
        # Of "loan amount" and "loan duration", a step with no unit of time is of the amount.
        fitting = tuple(
            s for s in term.senses if (s.column.unit == "money") != (amount.unit in TIME_UNITS) and _is_number_input(s)
        )
        tied = len(best_columns(term)) > 1 and fitting
        return Candidate(chosen(replace(term, senses=fitting) if tied else term, _is_number_input).column, 1, term)
    best = column_for(tags, amount, context, anywhere=True)
    # "If she were 25", "if he had 50k".
    unsaid = "balance" if amount.numbers[0] >= 1000 else "age" if beside(tags, amount, -1).says("being") else ""
    if best is None and unsaid and (column := context.lexicon.concept(unsaid)):
        return Candidate(column, 1)
    if best and best.term and not is_input(best.column):
        raise UserError("A score cannot be set: it comes from the models. Change an input, and I will score again.")
    return best if best and best.column.kind == "number" and is_input(best.column) else None


def is_input(column: ProfiledColumn) -> bool:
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
    verbs.sort(key=lambda tag: tag.start < amount.start)
    return verbs[-1] if verbs else earlier[-1] if earlier and beside(tags, amount, -1).kind in ("by", "to") else None


def _is_changed(tags: Tags, tag: Tag, one_client: bool) -> bool:
    """For a group, what follows the verb is changed, and what comes before it or after "for" says who."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1, ("test", "term"))
    if one_client or after.kind == "more" or (tag.kind == "amount" and after.says("extra")):
        return True
    if after.kind == "clients" or (before.kind not in ("by", "to") and _says_who(tags, tag)):
        return False
    said = cut_after(tags[: tags.index(tag) + 1], "if")[-1]
    has_verb = any(beside(tags, other, -1).kind != "who" for other in of_kind(said, "change", "verb"))
    is_verb = (
        tag.says("ending")
        or tag.says("causing")
        or (tag.says("action") and beside(tags, tag, -1, ("refer",)).kind in ("clients", "all"))
    )
    return has_verb or is_verb or before.kind in ("by", "to")


def _says_who(tags: Tags, tag: Tag) -> bool:
    before, target = beside(tags, tag, -1), beside(tags, tag, 1, ("to",))
    opener = beside(tags, tag, -1, NOUN_PHRASE)
    recipient = opener.kind == "to" and beside(tags, opener, 1).kind != "verb"
    scoped = (opener.kind in ("of", "among") or recipient) and before.kind != "of"
    relative = beside(tags, tag, -1, ("verb", "not", "term")).kind in ("who", "with")
    placed = before.kind == "in" and (beside(tags, before, -1).kind in ("clients", "all") or before.says("across"))
    old_value = beside(tags, tag, 1).kind == "to" and bool(columns_of(target.where) & columns_of(tag.where))
    return scoped or relative or placed or old_value or before.says("for")


def _amount_change(tags: Tags, amount: Tag, column: ProfiledColumn, context: Context) -> Change:
    verb, link = _verb(tags, amount), beside(tags, amount, -1)
    number = in_column_units(amount, column, context)[0][-1]
    sign = STEPS.get(verb.value if verb else "", 0)
    if not sign or link.kind == "to" or amount.value == "between":
        if link.kind == "by" or (amount.unit == "percent" and (column.maximum or 0) > 100):
            raise Unclear(f'Should {column.title} go up or down by "{amount.text}"?')
        return Change(column=column.name, value=plain_number(number))
    if amount.unit == "percent" and column.unit != "rate":
        return Change(column=column.name, op="multiply", value=round(1 + sign * amount.numbers[0] / 100, 12))
    return Change(column=column.name, op="add", value=plain_number(sign * number))


def _take_settings(
    tags: Tags, tests: Tags, changes: list[Change], context: Context, *, one_client: bool
) -> tuple[Tags, list[Change]]:
    catalog = context.view.catalog
    for test in tests:
        parts = [part for part in test.where if isinstance(part, Condition) and is_input(catalog[part.column])]
        if not parts or not _is_changed(tags, test, one_client):
            continue
        if beside(tags, test, -1).says("from") and beside(tags, test, 1, ("term",)).kind == "to":
            tags = swapped(tags, [test]) if one_client else tags
            continue
        if (link := beside(tags, test, -1)).says("from") and beside(tags, link, -1).kind == "change":
            raise Unclear(f'From "{test.text}" to what? Give the new value.')
        changes += [_setting(part, catalog[part.column], test) for part in parts]
        tags = swapped(tags, [test])
    changes = list(dict.fromkeys(changes))
    for one, other in combinations(changes, 2):
        if one.column == other.column:
            raise Unclear(f"I found two changes to {catalog[one.column].title}. Which should I try?")
    return tags, changes


def _setting(test: Condition, column: ProfiledColumn, tag: Tag) -> Change:
    if test.op == "=":
        return Change(column=column.name, value=test.values[0])
    others = [value for value in column.values if value not in test.values]
    if test.op == ">" and test.values == (0,) and column.whole_numbers:
        return Change(column=column.name, value=1)
    if test.op == "!=" and len(others) == 1:
        return Change(column=column.name, value=others[0])
    if test.op == "!=" and is_yes_no(column) and (yes := value_spelled(column, "yes")):
        return Change(column=column.name, value=yes)
    raise Unclear(f'Which value should {column.title} take? "{tag.text}" allows more than one.')


def has_setting(tags: Tags) -> bool:
    """Whether a question gives an input a value, as a what-if must."""
    inputs = [tag for tag in tags if likeliest(tag, lambda sense: is_input(sense.column))]
    if any(likeliest(tag, is_value) or not (can_be(tag, is_number) or tag.weak) for tag in inputs):
        return True
    scaled = any(tag.value[0].isdigit() or tag.says("extra") for tag in of_kind(tags, "change"))
    named = inputs or any(tag.senses for tag in of_kind(tags, "more", "unit"))
    numbers = [
        tag
        for tag in of_kind(tags, "number", "ordinal")
        if (tag.kind == "number" and not tag.says("one")) or beside(tags, tag, 1, ("more",)) in inputs
    ]
    return bool(named and (scaled or numbers or first(tags, "amount", "not", "sign")))
