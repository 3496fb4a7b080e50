"""Which clients a question names: by id, by name, or by pointing at an earlier answer."""

from dataclasses import replace

from assistant.planner.context import Context
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, first, merged, of_kind, rewrite, swapped
from assistant.planner.language.terms import can_be, is_label, is_number, is_value, likeliest
from churn_engine.wording import counted
from tools.arguments import Condition
from tools.database import quoted

# A bare number of this many digits is taken for an id even if nobody has it.
ID_DIGITS = 7
MAX_CHOICES = 8
FIGURES = ("stat", "rate", "by", "rank", "all", "spread", "versus", "sort", "mine")


def with_clients(tags: Tags, context: Context) -> Tags:
    """Turns the numbers and names that stand for clients into `client` tags, and "my" into a manager."""
    for tag in of_kind(tags, "number"):
        written = tag.text.removesuffix("'s")
        if written.isdigit() and _is_place_in_list(tags, tag, context):
            run = [beside(tags, tag, -1), tag]
            tags = swapped(tags, run, merged("client", run, value=context.shortlist[int(written) - 1]))
        elif written.isdigit() and _is_id(tags, tag, context):
            tags = swapped(tags, [tag], merged("client", [tag], value=context.view.find_client(written) or written))
    tags = [
        replace(tag, kind="named") if _is_name_column(tag) and beside(tags, tag, 1).kind == "unknown" else tag
        for tag in tags
    ]
    tags = rewrite(tags, "(clients|id|stat|compare)+ client", _introduced)
    if context.view.catalog.with_role("name") and not first(tags, "client"):
        several = bool(first(tags, "stat")) or is_plural(tags)
        tags = rewrite(tags, "(named|clients)? . unknown?", lambda run: _by_name(run, context, several=several))
    return [_own_book(tags, tag, context) if tag.kind == "mine" else tag for tag in tags]


def is_plural(tags: Tags) -> bool:
    return any(tag.value == "many" for tag in of_kind(tags, "clients"))


def points_at_someone(tags: Tags, context: Context) -> bool:
    if first(tags, "client") or _pointer(tags, context):
        return True
    if first(tags, "person"):
        # "His top five" is a manager's, and in "a client ... his score" he is nobody in particular.
        known = context.is_about_one or (context.client and not first(tags, *FIGURES))
        return not (is_plural(tags) and first(tags, *FIGURES)) and bool(known or not first(tags, *FIGURES, "clients"))
    general = is_plural(tags) or first(tags, *FIGURES) or any(tag.says("model") for tag in tags)
    forecast = first(tags, "howmuch") and any(tag.value == "future" for tag in of_kind(tags, "period"))
    return context.is_about_one and not (general or forecast)


def client_ids(tags: Tags, context: Context) -> list[str]:
    if named := of_kind(tags, "client"):
        return list(dict.fromkeys(tag.value for tag in named))
    if pointer := _pointer(tags, context):
        place = int(pointer.value or pointer.numbers[0])
        if place > len(context.discussed):
            raise Unclear(f"The last answer had only {counted(len(context.discussed))}. Which do you mean?")
        return [context.discussed[place - 1 if place > 0 else place]]
    if context.client is None:
        raise Unclear("Which client do you mean? Give their id.")
    return [context.client]


def _pointer(tags: Tags, context: Context) -> Tag | None:
    """An ordinal that picks a client from an earlier answer, as "the second one" does and "a second card" does not."""
    for tag in of_kind(tags, "ordinal") if context.discussed else ():
        after = beside(tags, tag, 1)
        if len(tag.words) > 1 or after.says("one") or (after.kind, after.value) == ("clients", "one"):
            return tag
        alone = after.kind in ("stop", "own", "in", "comma", "verb") and beside(tags, tag, -1).says("definite")
        if alone and not first(tags, "rank", "stat", "by", "sort"):
            return tag
    return None


def _is_place_in_list(tags: Tags, tag: Tag, context: Context) -> bool:
    """After a list, "number 3" is its third row, while "client number 3" is an id."""
    before = beside(tags, tag, -1)
    return before.says("numbering") and len(before.words) == 1 and 1 <= tag.numbers[0] <= len(context.shortlist)


def _is_id(tags: Tags, tag: Tag, context: Context) -> bool:
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    cue = beside(tags, tag, -1, ("compare", "comma")) if before.value == "=" or before.words == (":",) else before
    if (
        cue.kind == "id"
        or (cue.kind == "person" and len(cue.words) > 1)
        or cue.says("numbering")
        or (cue.kind, cue.value) == ("clients", "one")
    ):
        return after.kind not in ("unit", "bound") and not tag.says("one")
    if before.value == "many" and after.kind in ("and", "comma") and not first(tags, "stat", "rank", "compare"):
        return True  # "compare members 3 and 4"
    digits, round_number = len(tag.words[0]), tag.numbers[0] % 1000 == 0
    if before.kind in ("compare", "between") or after.kind in ("unit", "bound"):
        # "Older than 15634602" compares with a client.
        return digits >= ID_DIGITS and not round_number and context.view.find_client(tag.words[0]) is not None
    if digits >= ID_DIGITS and not round_number:
        return True
    listed = before.kind in ("and", "or", "comma", "versus") and beside(tags, before, -1).kind == "client"
    likely = (listed and after.kind != "term") or after.kind == "own" or (digits > 4 and tag.numbers[0] % 100 != 0)
    return (likely or _stands_alone(tags, tag, context)) and context.view.find_client(tag.words[0]) is not None


def _stands_alone(tags: Tags, tag: Tag, context: Context) -> bool:
    """Whether a small number has nothing to measure or count, as in "why is 57 likely to leave"."""
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    neighbours = (beside(tags, tag, -1, ("verb", "of", "in", "filler", "to")), after)
    if any(likeliest(other, _is_input) and not other.weak for other in neighbours) or tag.numbers[0] % 100 == 0:
        return False
    if getattr(context.last, "changes", ()) or (context.last and not context.is_about_one) or is_plural(tags):
        return False
    closes = before.says("for") and after.kind == "stop"
    if first(tags, "stat", "rate", "rank", "sort", "by", "between") and not closes:
        return False
    predicate = beside(tags, tag, 1, ("filler",))
    acts = predicate.kind in ("verb", "likely", "predicted", "stay", "change") or likeliest(predicate, is_label)
    subject = before.kind in ("verb", "of", "list", "if", "predicted", "filler") and (
        acts or after.kind in ("stop", "comma")
    )
    return len(tag.words[0]) > 2 or context.is_about_one or subject


def _is_input(sense: Sense) -> bool:
    return is_number(sense) and sense.column.role != "score"


def _introduced(run: Tags) -> Tags:
    """Drops the "customer number" from before an id."""
    if any(tag.says("than") for tag in run):
        return run
    return [*(tag for tag in of_kind(run, "stat") if not tag.says("numbering")), run[-1]]


def _by_name(run: Tags, context: Context, *, several: bool) -> Tags | None:
    """Names are often ordinary words, so one is looked up only after a cue, or if it is capitalised and unknown."""
    cue = run[0] if len(run) > 1 and run[0].kind in ("named", "clients") else None
    tags = run[bool(cue) :]
    capitalised = tags[0].text[0].isupper() and (tags[0].kind == "unknown" or (cue is not None and cue.value == "one"))
    if not (capitalised or (cue and cue.kind == "named")) or likeliest(tags[0], is_value) or (several and not cue):
        return None
    words = [word for tag in tags for word in tag.text.removesuffix("'s").split()]
    columns = context.view.catalog.with_role("name")
    parts = f"string_split(lower(concat_ws(' ', {', '.join(quoted(column.name) for column in columns)})), ' ')"
    tests = " AND ".join([f"list_contains({parts}, lower(?))"] * len(words))
    found = context.view.rows(f"SELECT client_id FROM clients WHERE {tests} ORDER BY 1", words)
    if found and several and len(columns) == 1:
        return [merged("test", run, where=(Condition(column=columns[0].name, op="=", values=(" ".join(words),)),))]
    if len(found) > 1:
        choices = [f"client {client_id}" for (client_id,) in found[:MAX_CHOICES]]
        text = f"{counted(len(found))} are called {' '.join(words)}. Which do you mean?"
        raise Unclear(text, merged("client", run), choices)
    return [merged("client", run, value=str(found[0][0]))] if found else None


def _own_book(tags: Tags, tag: Tag, context: Context) -> Tag:
    manager = context.view.catalog.manager
    named = any(can_be(other, lambda sense: is_value(sense) and sense.column is manager) for other in tags)
    if manager is None or named or context.view.caller.book:
        return replace(tag, kind="clients", value="many")
    if context.manager:
        note = f"I took your clients to be {context.manager}'s."
        return merged("term", [tag], note, senses=(Sense(manager, (context.manager,)),))
    choices = [f"{name}'s clients" for name in manager.values[:MAX_CHOICES]]
    raise Unclear("Whose clients are yours? Name the relationship manager.", tag, choices)


def _is_name_column(tag: Tag) -> bool:
    return likeliest(tag, lambda sense: sense.column.role == "name")
