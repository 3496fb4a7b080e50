"""Gives each amount its column. Every column that could be meant is scored by its place, its unit and its range."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from assistant.planner.clauses.amounts import TIME_UNITS, is_whole
from assistant.planner.clauses.units import in_column_units, in_ranges, interval, plain_number, ranges_of, time_unit
from assistant.planner.context import Context
from assistant.planner.language.neighbours import is_category
from assistant.planner.language.tags import (
    Sense,
    Tag,
    Tags,
    Unclear,
    beside,
    first,
    merged,
    of_kind,
    rewrite,
    swapped,
    without,
)
from assistant.planner.language.terms import TIE, can_be, chosen, is_label, is_number, likeliest
from assistant.planner.language.words import stem
from churn_engine.schema import Scalar
from churn_engine.wording import listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import MAX_ROWS, Condition
from tools.database import quoted
from tools.filters import conditions

LINKS = ("verb", "of", "with", "in", "not", "to", "either", "only", "own", "change", "who", "refer", "person")
# A neighbouring column scores about 4, a default between 1 and 2, and a poor fit loses 2 or 3.
ENOUGH = 1.2
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
LONGEST_USUAL_LIST = 50


@dataclass(frozen=True)
class Candidate:
    column: ProfiledColumn
    score: float
    term: Tag | None = None


def with_bound_amounts(tags: Tags, context: Context) -> Tags:
    """Each amount that has a column becomes a `test`."""
    typical = "term (verb|in|of)* compare stat (?!term) | compare stat of? term"
    tags = rewrite(tags, typical, lambda run: _against_typical(run, context))
    tags = rewrite(tags, "term (in|clients)* period", _recently)
    if first(tags, "stat", "list", "clients"):
        tags = rewrite(tags, "term (verb|who)* (more versus|compare) refer? term", _two_columns)
    for amount in of_kind(tags, "amount"):
        if best := column_for(tags, amount, context):
            tags = _bound(tags, amount, best, context)
    return without(rewrite(tags, "unit per", lambda run: _frequency(run, context)), "per")


def _bound(tags: Tags, amount: Tag, best: Candidate, context: Context) -> Tags:
    condition, note = _condition(amount, best, context)
    # In "average balance over 5,000" the column is also what is averaged.
    used = [amount, best.term] if best.term and not _is_measured(tags, best.term) else [amount]
    negation = _negation_before(tags, best.term or amount)
    if negation and _is_recency(best.column) and condition.op in (">", ">=", "="):
        # "Not seen for over 30 days" is the wait itself, and denies nothing.
        used.append(negation)
        condition = condition.model_copy(update={"op": ">" if condition.op == ">" else ">="})
    return swapped(tags, used, merged("test", sorted(used, key=lambda tag: tag.start), note, where=(condition,)))


def column_for(tags: Tags, amount: Tag, context: Context, *, anywhere: bool = False) -> Candidate | None:
    candidates = _candidates(tags, amount, context, anywhere=anywhere or max(amount.numbers) > MAX_ROWS)
    scored = [replace(c, score=c.score + _fit(amount, c, context)) for c in candidates]
    ranked = sorted((c for c in scored if c.score >= ENOUGH), key=lambda c: -c.score)
    rivals = list(dict.fromkeys(c.column.title for c in ranked if c.score > ranked[0].score - TIE))
    if len(rivals) > 1:
        term = ranked[0].term
        choices = rivals if term else [f"{title} {amount.text}" for title in rivals]
        raise Unclear(f'Is "{amount.text}" about {listed(rivals, "or")}?', term or amount, choices[:6])
    return ranked[0] if ranked else None


def _is_measured(tags: Tags, term: Tag) -> bool:
    before = beside(tags, term, -1)
    return before.kind in ("rank", "sort") or (before.kind == "stat" and before.value not in ("count", "share"))


def _candidates(tags: Tags, amount: Tag, context: Context, *, anywhere: bool) -> Iterator[Candidate]:
    for term, place in _terms_around(tags, amount):
        for sense in filter(_takes_amounts, term.senses):
            # A bare whole number may count rows, so only its neighbours can claim it.
            if not (is_whole(amount) and (sense.column.unit == "rate" or (place < 2 and not anywhere))):
                yield Candidate(sense.column, place + sense.score, term)
    yield from (Candidate(sense.column, 4.2) for sense in amount.senses if not sense.values)
    yield from _from_other_tests(tags, amount, context)
    if not _is_of_a_figure(tags, amount):
        yield from _defaults(amount, context)
    waits = amount.unit == "days" or (amount.unit in TIME_UNITS and _negation_before(tags, amount))
    for column in context.view.catalog.with_role("input"):
        if _is_rate_per(beside(tags, amount, 1), column, context) or (waits and _is_recency(column)):
            yield Candidate(column, 1.75)


def _from_other_tests(tags: Tags, amount: Tag, context: Context) -> Iterator[Candidate]:
    """The column of the test before, as in "over 30 and under 40", or of an earlier turn, as in "make it 75k"."""
    catalog = context.view.catalog
    joined = beside(tags, amount, -1, (*LINKS, "and", "or", "versus", "comma", "clients", "those", "again"))
    if joined.kind == "test" and first(
        tags[tags.index(joined) : tags.index(amount)], "and", "or", "versus", *["comma"] * (amount.value == "between")
    ):
        yield Candidate(catalog[[*conditions(joined.where)][-1].column], 2.6)
    retries = first(tags, "again") or not first(tags, "term", "list", "rank", "stat", "clients", "only")
    if is_whole(amount) and (not retries or (context.shortlist and amount.numbers[0] <= LONGEST_USUAL_LIST)):
        return
    for at, test in enumerate(context.conditions):
        if catalog[test.column].kind == "number":
            near = 0.3 * _is_near(amount.numbers[0], test.values) + 0.04 * at
            yield Candidate(catalog[test.column], (2 if retries else 1.25) + near)


def _is_of_a_figure(tags: Tags, amount: Tag) -> bool:
    """ "A churn rate above 20%", "more than 50 clients" and "three year contracts" are no risk, age and tenure."""
    if amount.unit and not (amount.value or amount.says("plural")) and likeliest(beside(tags, amount, 1), is_category):
        return True
    counts = amount.says("than") and not amount.unit and beside(tags, amount, 1, ("term",)).kind == "clients"
    return counts or (amount.unit == "percent" and beside(tags, amount, -1, ("verb",)).kind == "rate")


def _is_near(number: float, values: tuple[Scalar, ...]) -> bool:
    return any(isinstance(value, int | float) and value / 5 <= number <= value * 5 for value in values)


def _terms_around(tags: Tags, amount: Tag) -> Iterator[tuple[Tag, float]]:
    before, after = beside(tags, amount, -1, LINKS), beside(tags, amount, 1, ("of", "in", "more", "verb"))
    for term in of_kind(tags, "term"):
        if term is before:
            apart = beside(tags, amount, -1) is not term
            aggregated = apart and (_is_measured(tags, term) or beside(tags, term, -1).kind == "by")
            yield term, 0.4 if aggregated else 2.4 if term.weak else 3
        elif term is after:
            claimed = beside(tags, term, 1, ("verb", "of")).kind == "amount" and not term.weak
            if claimed or beside(tags, term, -1).kind == "verb":
                yield term, 0.7 if claimed else 1
            else:
                yield term, 3.2 if beside(tags, amount, 1) is term and (term.says("plural") or not term.weak) else 2.5
        else:
            yield term, 0.4 if _is_measured(tags, term) else 0.7 - 0.02 * abs(term.start - amount.start)


def _defaults(amount: Tag, context: Context) -> Iterator[Candidate]:
    """The columns that people leave unsaid: "over 60" is an age, "over 100k" a balance, "five years" a tenure."""
    size = max(amount.numbers)
    like_an_age = bool(amount.value) and 16 <= size <= 110 and amount.unit in ("", "years")
    wanted = {
        "age": 4 if amount.unit == "s" else 1.7 * like_an_age,
        "tenure": 1.6 * (amount.unit in TIME_UNITS),
        "balance": 1.5 * (amount.unit == "money" or (size >= 1000 and bool(amount.value))),
        "churn_probability": 1.3 * (amount.unit == "percent" or 0 < size < 1),
    }
    for concept, score in wanted.items():
        if score and (column := context.lexicon.concept(concept)):
            yield Candidate(column, score)
    for column in context.view.catalog.with_role("input"):
        if amount.unit == "money" and column.unit == "money":
            yield Candidate(column, 1.25)
        elif amount.unit == "money" and interval(amount, amount.value) in ranges_of(column).values():
            yield Candidate(column, 1.5)  # "in the $120K+ bracket"
        elif amount.unit not in ("", "s") and stem(amount.unit) in context.lexicon.keys(column):
            yield Candidate(column, 1.3)


def _takes_amounts(sense: Sense) -> bool:
    if sense.column.kind == "flag":
        return is_label(sense) or not sense.values  # "exited = 1"
    return not sense.values and (sense.column.kind == "number" or bool(ranges_of(sense.column)))


def _fit(amount: Tag, candidate: Candidate, context: Context) -> float:
    """Nothing for a column that suits the amount, and less for one that does not."""
    column = candidate.column
    if column.kind == "flag":
        coded = amount.value in ("", "=") and amount.numbers[0] in (0, 1) and not amount.unit and not amount.says("one")
        return -0.5 if coded else -9
    if column.minimum is None or column.maximum is None:
        return 0
    if amount.unit in TIME_UNITS and time_unit(column, context) is None:
        return -2.8
    if amount.unit == "times" and column.unit in TIME_UNITS:
        return -2
    if amount.unit == "s" and column.meaning != "age":
        return -3
    numbers, _ = in_column_units(amount, column, context)
    slack = (column.maximum - column.minimum) / 4
    inside = any(column.minimum - slack <= number <= column.maximum + slack for number in numbers)
    tiny = column.maximum > 5000 and 0 < max(numbers) < 120 and not amount.unit
    if amount.unit == "percent":
        return 0.3 if column.unit == "rate" or column.maximum <= 1 else -1.5
    money = 0.2 * (column.unit == "money") - 0.5 * (column.unit in TIME_UNITS) if amount.unit == "money" else 0
    counted = 0.06 * (column.whole_numbers and column.unit is None and amount.unit != "money")
    return (0 if inside else -1.9) - 0.5 * tiny + money + counted


def _condition(amount: Tag, candidate: Candidate, context: Context) -> tuple[Condition, str]:
    column, op = candidate.column, amount.value
    if not op:
        earlier = [test.op for test in context.conditions if test.column == column.name and len(test.values) == 1]
        op = earlier[-1] if earlier and candidate.term is None else "="
    if op in ("after", "before", "since"):
        op = {"after": ">", "before": "<", "since": ">="}[op]
    if column.kind == "flag":
        return Condition(column=column.name, op="=", values=(bool(amount.numbers[0]),)), ""
    if column.kind != "number":
        return in_ranges(amount, column, op), ""
    numbers, note = in_column_units(amount, column, context)
    if candidate.term and "inverse" in candidate.term.value:
        numbers, op = [round(1 - number, 12) for number in numbers], MIRRORED.get(op, op)
    values = tuple(map(plain_number, sorted(numbers)))
    return Condition.model_validate({"column": column.name, "op": op, "values": values}), note


def _against_typical(run: Tags, context: Context) -> Tags | None:
    """ "An above-average balance" is compared with the figure for all clients."""
    term, stat, op = of_kind(run, "term")[0], of_kind(run, "stat")[0].value, of_kind(run, "compare")[0].value
    if stat not in ("mean", "median") or op not in MIRRORED or not can_be(term, is_number):
        return None
    column = chosen(term, is_number).column
    ((typical,),) = context.view.rows(f"SELECT {stat}({quoted(column.name)}::DOUBLE) FROM clients")
    if typical is None:
        return None
    condition = Condition.model_validate({"column": column.name, "op": op, "values": (float(f"{typical:.10g}"),)})
    return [merged("test", run, f"The {stat} {column.title} is that of all clients.", where=(condition,))]


def _is_recency(column: ProfiledColumn) -> bool:
    return column.unit in TIME_UNITS and bool({"since", "last", "recency"} & {*column.title.split()})


def _negation_before(tags: Tags, term: Tag) -> Tag | None:
    before = beside(tags, term, -1, ("verb", "in", "of", "with", "to", "compare"))
    return before if before.kind == "not" else None


def _recently(run: Tags) -> Tags | None:
    """ "Logged in during the last 30 days", where a column holds the days since."""
    term, period = run[0], run[-1]
    if (
        period.value != "past"
        or not period.numbers
        or not likeliest(term, lambda sense: _is_recency(sense.column) or (term.says("joined") and is_number(sense)))
    ):
        return None
    length, unit = (
        (period.numbers[0], "days")
        if period.says("days")
        else (round(period.numbers[0] / TIME_UNITS["months"]), "months")
    )
    return [term, merged("amount", [period], value="<=", numbers=(length,), unit=unit)]


def _is_rate_per(per: Tag, column: ProfiledColumn, context: Context) -> bool:
    return per.kind == "per" and column.unit not in TIME_UNITS and stem(per.value) in context.lexicon.keys(column)


def _frequency(run: Tags, context: Context) -> Tags | None:
    """ "How many times a week" asks for the one column that counts something by the week."""
    columns = [column for column in context.view.catalog.with_role("input") if _is_rate_per(run[1], column, context)]
    return [merged("term", run, senses=(Sense(columns[0]),))] if len(columns) == 1 else None


def _two_columns(run: Tags) -> Tags | None:
    """ "A balance larger than their salary"."""
    one, other, relation = run[0], run[-1], of_kind(run, "more", "compare")[0]
    op = {"desc": ">", "asc": "<"}.get(relation.value, relation.value)
    if op not in MIRRORED or not all(likeliest(term, is_number) and not term.weak for term in (one, other)):
        return None
    first_column, second = (chosen(term, is_number).column for term in (one, other))
    test = Condition.model_validate({"column": first_column.name, "op": op, "other_column": second.name})
    return (
        [merged("test", run, where=(test,))]
        if first_column is not second and first_column.unit == second.unit
        else None
    )
