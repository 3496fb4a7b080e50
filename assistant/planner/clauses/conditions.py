"""Terms as conditions, and "not", "and" and "or" between conditions. The result is `test` tags."""

from dataclasses import replace
from functools import partial

from assistant.planner.clauses.logic import any_of, columns_of, exclusive, negated, one_of
from assistant.planner.context import Context
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, first, merged, of_kind, rewrite, swapped
from assistant.planner.language.terms import (
    TIE,
    best_columns,
    can_be,
    chosen,
    is_column,
    is_number,
    is_score,
    is_value,
    is_yes_no,
    likeliest,
    value_spelled,
)
from assistant.planner.language.tokens import tokenise
from churn_engine.workspace.manifest import ProfiledColumn
from tools.arguments import AnyOf, Condition, Filter
from tools.catalog import Catalog
from tools.database import quoted

GLUE = "(verb|of|in|with|who|clients|those|either|refer|to|only|own)"
JOINERS = ("and", "or", "comma", "versus", "in", "of", "to")
# A value is preferred to a column that fits the same words a little better.
VALUE_BONUS = 0.2
GOOD_FIT = 0.7


def with_plain_values(tags: Tags, context: Context) -> Tags:
    """An everyday word is a value when its column is near: "mid and high tier", "income is low", "and medium?"."""
    tags = rewrite(tags, "number (or|and|versus|comma) term", _sharing_a_unit)
    for tag in [tag for tag in (*tags, *reversed(tags)) if any(sense.plain for sense in tag.senses)]:
        columns = _columns_near(tags, tag, context) if tag in tags else []
        if fitting := [sense for name in columns for sense in tag.senses if sense.plain and sense.column.name == name]:
            tags = swapped(tags, [tag], merged("term", [tag], senses=(replace(fitting[0], plain=False),)))
    return tags


def _columns_near(tags: Tags, tag: Tag, context: Context) -> list[str]:
    def columns(terms: Tags) -> list[str]:
        return [sense.column.name for term in of_kind(terms, "term") for sense in term.senses if not sense.plain]

    near = [beside(tags, tag, step, (*JOINERS, "verb", "not", "compare", "filler")) for step in (1, -1)]
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if tag.kind in ("degree", "unknown", "absent"):
        listed = [{sense.column.name for sense in other.senses} for other in near if other.kind == "degree"]
        if listed and (shared := [s for s in tag.senses if all(s.column.name in names for names in listed)]):
            return [sense.column.name for sense in sorted(shared, key=lambda sense: not is_score(sense))]
        of_a_number = any(likeliest(other, is_number) for other in near)
        return (
            columns(near) if of_a_number else [*columns([*near, *tags]), *(test.column for test in context.conditions)]
        )
    if tag.kind == "filler" and (
        "versus" in (before.kind, after.kind) or (after.kind == "clients" and len(tag.text) > 3)
    ):
        return [sense.column.name for sense in tag.senses]
    return (
        columns(near)
        if tag.kind == "filler" or (tag.kind == "number" and after.kind not in ("bound", "to", "and"))
        else []
    )


def with_tests(tags: Tags, context: Context) -> Tags:
    state = "(missing|present|sign|yes)"
    tags = rewrite(tags, f"{state} (of|in|refer|person)? term | term (verb|not|in|compare)* {state}", _state)
    tags = rewrite(tags, "term compare (?=term)", _differs)
    tags = rewrite(tags, "term (verb|in|comma)? not (?=stop|comma|and|stat|$)", _answered_no)
    for term in of_kind(tags, "term"):
        if test := _term_test(tags, term, context):
            tags = swapped(tags, [term], test)
    tags = rewrite(tags, "(or|not|except) term (?=(in|of|with|to)* test)", _only_a_verb)
    tags = rewrite(tags, "test (of|in|to|with)* test", _said_twice)
    tags = rewrite(tags, f"test (comma? (and|or|comma) {GLUE}* test)+", _same_column)
    tags = rewrite(
        tags, f"not {GLUE}* test ((own|clients)* or (verb|in|with)* test)*", partial(_denied, context=context)
    )
    tags = rewrite(tags, f"except {GLUE}* test ({GLUE}* or {GLUE}* test)+", partial(_denied, context=context))
    tags = rewrite(tags, f"except {GLUE}* test+", partial(_excepted, context=context))
    tags = rewrite(tags, f"test {GLUE}* (comma? (and|or|comma) {GLUE}* test)+", _same_column)
    return rewrite(tags, f"test+ (comma test)* ({GLUE}* comma? or {GLUE}* test+)+", _either)


def where_of(tags: Tags) -> Filter:
    return tuple(dict.fromkeys(part for tag in of_kind(tags, "test") for part in tag.where))


def value_test(sense: Sense) -> tuple[Condition, str]:
    """The condition that a value, or a yes/no column's name, stands for, and what was assumed."""
    column, values = sense.column, sense.values or (True,)
    if column.kind == "flag":
        return one_of(column.name, [value if isinstance(value, bool) else value in column.yes for value in values]), ""
    if isinstance(values[0], bool):
        others = [value for value in column.values if str(value).casefold() not in ("yes", "no")]
        note = f'I counted "No" in {column.title}, but not "{others[0]}".' if others and not values[0] else ""
        return one_of(column.name, [value_spelled(column, "yes" if values[0] else "no") or "No"]), note
    return one_of(column.name, values), ""


def is_testable(sense: Sense) -> bool:
    return is_value(sense) or (is_column(sense) and is_yes_no(sense.column))


def _test(run: Tags, column: ProfiledColumn, op: str, *values: object, note: str = "") -> Tag:
    return merged(
        "test", run, note, where=(Condition.model_validate({"column": column.name, "op": op, "values": values}),)
    )


def _state(run: Tags) -> Tags | None:
    term, state = of_kind(run, "term")[0], of_kind(run, "missing", "present", "sign", "yes")[0]
    wanted = is_number if state.kind == "sign" else is_testable if state.kind == "yes" else is_column
    if not can_be(term, wanted):
        return None
    sense = chosen(term, wanted)
    if state.kind == "yes":
        test = merged("test", run, where=(value_test(replace(sense, values=(state.value == "true",)))[0],))
    elif state.kind == "sign":
        test = _test(run, sense.column, state.value, 0)
    elif state.kind == "present" and is_yes_no(sense.column):
        return [term]
    elif state.kind == "present" and sense.column.minimum == 0 and sense.column.whole_numbers:
        test = _test(run, sense.column, ">", 0)
    else:
        test = _test(run, sense.column, state.kind)
    return [replace(test, where=negated(test.where)) if first(run, "not") else test]


def _differs(run: Tags) -> Tags | None:
    return [run[0], replace(run[1], kind="not")] if run[1].value == "!=" else None


def _answered_no(run: Tags) -> Tags | None:
    return [run[-1], run[0]] if run[-1].says("no") else None


def _term_test(tags: Tags, term: Tag, context: Context) -> Tag | None:
    if "verdict" in term.value:
        return _verdict_test(tags, term, context)
    best = max((sense.score for sense in term.senses if not sense.plain), default=0)
    senses = tuple(s for s in term.senses if is_testable(s) and s.score + VALUE_BONUS * (s.score > GOOD_FIT) >= best)
    # "Billed" fits an amount as well as it fits "paperless billing", and is then no condition.
    senses = tuple(
        s for s in senses if s.values or not any(is_number(o) and o.score + TIE > s.score for o in term.senses)
    )
    if senses and (senses[0].values or not term.weak or _is_predicate(tags, term, senses[0])):
        sense = chosen(replace(term, senses=senses), is_testable)
        _check_is_about_outflow(tags, term, sense, context)
        condition, note = value_test(sense)
        return merged("test", [term], note, where=(condition,), value="named" if is_column(sense) else term.value)
    tested = columns_of(where_of(tags))
    tested |= {sense.column.name for tag in of_kind(tags, "term") for sense in tag.senses if is_value(sense)}
    # In "of those with a call, what share were negative", the column sets the base that its value is a share of.
    is_base = any(tag.value == "share" and tag.start > term.start for tag in of_kind(tags, "stat"))
    repeats = any(sense.column.name in tested for sense in term.senses) and beside(tags, term, -1).kind != "not"
    return _possession(tags, term, context) if can_be(term, is_column) and (is_base or not repeats) else None


def _check_is_about_outflow(tags: Tags, term: Tag, sense: Sense, context: Context) -> None:
    """ "Holds a GIC" is not "money is predicted to leave from a GIC"."""
    if sense.column.name != "source_product" or context.last:
        return
    others = [other for tag in tags if tag is not term for other in tag.senses if not other.values]
    if not any(is_score(other) for other in others) and not any(tag.says("sourced") for tag in tags):
        raise Unclear(f'I know "{term.text}" only as a product that money may leave from. Is that what you mean?')


def _verdict_test(tags: Tags, term: Tag, context: Context) -> Tag | None:
    """ "Likely to leave" picks clients out, unless they are ranked or compared by it."""
    before = beside(tags, term, -1, ("limit",))
    ranked = before.kind in ("rank", "more", "sort", "by") or beside(tags, term, 1).kind == "rank"
    if ranked and not (before.says("top") and first(tags, "group")):
        return None
    if any(likeliest(tag, lambda sense: is_value(sense) and sense.column.name == "risk_tier") for tag in tags):
        return merged("in", [term])
    if likeliest(beside(tags, term, 1, ("to",)), lambda sense: is_value(sense) and sense.column.name == "destination"):
        return merged("verb", [term])
    column, leaves = term.senses[0].column, "inverse" not in term.value
    if column.name != "churn_probability":
        return _test([term], column, ">" if leaves else "<=", 0.5, note=f'I took "{term.text}" to mean over 50%.')
    note = f"I took that to mean that the model predicts {'leaving' if leaves else 'staying'}."
    return _test([term], context.column("churn_predicted"), "=", leaves, note=note)


def _possession(tags: Tags, term: Tag, context: Context) -> Tag | None:
    """ "With a balance" is above zero, "with internet" is any but "No", and "with a call" is not blank."""
    link = beside(tags, term, -1, ("verb", "with", "in", "of"))
    denied = link.kind == "not" or link.says("nor")
    owner = first(tags[: tags.index(term)], "clients", "who", "stat", "those", "test", "refer", "all")
    having = owner and beside(tags, term, -1).kind in ("with", "verb", "who")
    if not denied and not (having and (not term.weak or likeliest(term, _is_sparse_score))):
        return None
    if term.weak and best_columns(term) & columns_of(beside(tags, term, 1).where):
        return None  # "not sitting on a zero balance"
    sense = chosen(term, is_column)
    column = sense.column
    if (none := value_spelled(column, "no", "none")) is not None:
        return _test([term], column, "!=", none)
    lists = first(tags, "clients", "list") and not first(tags, "rank", "group")
    if not (denied or _has_figure(tags) or (lists and beside(tags, term, -1).kind != "verb" and column.minimum == 0)):
        return None
    if _is_sparse_score(sense) or (denied and is_score(sense) and not term.weak) or _is_unrecorded(column, context):
        return _test([term], column, "present")
    if column.kind != "number" or is_score(sense) or ((column.minimum or 0) > 0 and column.meaning != "products"):
        return None
    return _test([term], column, "!=" if (column.minimum or 0) < 0 else ">", 0)


def _is_sparse_score(sense: Sense) -> bool:
    return sense.column.name == "voice_emotion"


def _is_predicate(tags: Tags, term: Tag, sense: Sense) -> bool:
    """Whether an everyday word that is part of a flag's name is said of the clients."""
    return (
        sense.column.role not in ("label", "score") and sense.score > GOOD_FIT and beside(tags, term, -1).kind != "stop"
    )


def _has_figure(tags: Tags) -> bool:
    """Whether the question has another figure to give than this column's."""
    return bool(first(tags, "measure", "rate")) or any(tag.value in ("count", "share") for tag in of_kind(tags, "stat"))


def _same_column(run: Tags) -> Tags | None:
    """Neighbours that exclude each other are alternatives, whichever word joins them: "France and Spain"."""
    result = run[:1]
    for tag in run[1:]:
        last = of_kind(result, "test")[-1]
        if tag.kind == "test" and columns_of(tag.where) == columns_of(last.where) and exclusive(tag.where, last.where):
            joined = result[result.index(last) :]
            word = "or" if first(joined, "or") else "and"
            union = merged("test", [*joined, tag], where=any_of([last.where, tag.where]), value=word)
            result = [*result[: result.index(last)], union]
        else:
            result.append(tag)
    return result


def _excepted(run: Tags, context: Context) -> Tags:
    if len(of_kind(run, "test")) == 1:
        return [replace(_denied(run, context)[-1], value="except")]
    return [merged("test", run, where=negated(where_of(run)), value="except")]


def _denied(run: Tags, context: Context) -> Tags:
    """ "Not A or B" is neither of them."""
    where: list[Condition | AnyOf] = []
    notes = []
    for test in of_kind(run, "test"):
        match test.where:
            case (Condition(column=name, op="="),) if test.value == "named":
                condition, note = value_test(Sense(context.view.catalog[name], (False,)))
                where.append(condition)
                notes.append(note)
            case (Condition(op=">", values=(0,)) as some,):
                where.append(one_of(some.column, [0]))
            case _:
                where.extend(negated(test.where))
    verbs = of_kind(run[: run.index(of_kind(run, "test")[0])], "verb", "with", "in")
    return [*verbs, merged("test", run, " ".join(filter(None, notes)), where=tuple(where))]


def _either(run: Tags) -> Tags:
    """ "Or" joins its neighbours, and whole descriptions where both sides are such: "German women or French men"."""
    sides: list[Tags] = [[]]
    for tag in run:
        if tag.kind in ("or", "comma") and sides[-1]:
            sides.append([])
        elif tag.kind == "test":
            sides[-1].append(tag)
    outside = sides[0][:-1] if len(sides[-1]) == 1 else []
    sides[0] = sides[0][len(outside) :]
    after = sides[-1][1:] if len(sides[0]) == 1 else []
    sides[-1] = sides[-1][: len(sides[-1]) - len(after)]
    joined = [tag for side in sides for tag in side]
    return [*outside, merged("test", joined, where=any_of([where_of(side) for side in sides]), value="or"), *after]


def _is_unrecorded(column: ProfiledColumn, context: Context) -> bool:
    """Whether having none of something means a blank, as with a survey score, and not zero."""
    counts = (
        column.kind == "number" and column.minimum == 0 and not {"score", "rating", "nps"} & {*column.title.split()}
    )
    return not counts and bool(context.view.rows(f"SELECT 1 FROM clients WHERE {quoted(column.name)} IS NULL LIMIT 1"))


def is_outcome(test: Tag, catalog: Catalog) -> bool:
    """Whether a test is of having left, or of being predicted to."""
    names = columns_of(test.where)
    return bool(names) and all(catalog[name].role == "label" or name == "churn_predicted" for name in names)


def _sharing_a_unit(run: Tags) -> Tags | None:
    """In "one or two year contracts", the number is short for another value of the same column."""
    number, joiner, term = run
    if not likeliest(term, is_value) or tokenise(term.text)[0].number is None:
        return None
    column = chosen(term, is_value).column
    values = tuple(
        value for value in column.values if [t.number for t in tokenise(str(value))[:1]] == [*number.numbers]
    )
    return [merged("term", [number], senses=(Sense(column, values),)), joiner, term] if len(values) == 1 else None


def _said_twice(run: Tags) -> Tags | None:
    """ "Applied for a loan" names its column with both words."""
    return [merged("test", run, where=run[0].where, value=run[0].value)] if run[0].where == run[-1].where else None


def _only_a_verb(run: Tags) -> Tags | None:
    """The "hold" of "or hold three products" must not stand between a joiner and its condition."""
    return [run[0], replace(run[1], kind="verb", senses=())] if run[1].weak else None
