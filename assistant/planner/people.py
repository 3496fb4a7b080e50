"""Which clients a question names: by id, by name, or by pointing at an earlier answer."""

from dataclasses import replace

from assistant.planner.context import Context
from assistant.planner.tags import (
    Sense,
    Tag,
    Tags,
    Unclear,
    beside,
    can_be,
    first,
    is_number,
    is_value,
    likeliest,
    merged,
    of_kind,
    rewrite,
    swapped,
)
from churn_engine.errors import UserError
from churn_engine.wording import counted
from tools.arguments.base import Condition
from tools.database import quoted

# A bare number of this many digits is taken for an id even if nobody has it.
ID_DIGITS = 7
MAX_CHOICES = 5
FIGURES = ("stat", "rate", "by", "rank", "all", "spread", "versus", "sort", "mine")


def with_clients(tags: Tags, context: Context) -> Tags:
    """Turns the numbers and names that stand for clients into `client` tags, and "my" into a manager."""
    for tag in of_kind(tags, "number"):
        if _is_id(tags, tag, context):
            client = merged("client", [tag], value=context.view.find_client(tag.text) or tag.text)
            tags = swapped(tags, [tag], client)
    tags = rewrite(tags, "(clients|id|stat|compare)+ client", _introduced)
    tags = rewrite(tags, "(named|clients)? . unknown?", lambda run: _by_name(run, context))
    return [_own_book(tags, tag, context) if tag.kind == "mine" else tag for tag in tags]


def points_at_someone(tags: Tags, context: Context) -> bool:
    if first(tags, "client"):
        return True
    plural = any(tag.kind == "clients" and tag.value == "many" for tag in tags)
    if _pointer(tags, context):
        return True
    if first(tags, "person"):
        # "His top five" is a manager's, and "a customer ... his score" is nobody's in particular.
        owner = context.manager and not context.is_about_one and first(tags, *FIGURES, "clients")
        return (
            not owner and not (plural and first(tags, *FIGURES)) and not (first(tags, "clients") and not context.client)
        )
    general = plural or first(tags, *FIGURES) or any(tag.text.casefold() == "model" for tag in tags)
    return context.is_about_one and not general


def client_ids(tags: Tags, context: Context) -> list[str]:
    if named := of_kind(tags, "client"):
        return list(dict.fromkeys(tag.value for tag in named))
    if pointer := _pointer(tags, context):
        place = int(pointer.value)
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
        if after.text.casefold() == "one" or (after.kind == "clients" and after.value == "one"):
            return tag
        if not first(tags, "rank", "stat", "by", "sort") and after.kind in ("stop", "own", "in", "comma"):
            return tag if beside(tags, tag, -1).text.casefold() == "the" or " " in tag.text else None
    return None


def _is_id(tags: Tags, tag: Tag, context: Context) -> bool:
    if not tag.text.isdigit():
        return False
    before, after = beside(tags, tag, -1), beside(tags, tag, 1)
    if before.text in ("#", "=", "is"):
        before = before if before.text == "#" else beside(tags, before, -1)
    if before.kind == "id" or before.text == "#" or (before.kind, before.value) == ("clients", "one"):
        return after.kind not in ("unit", "bound")
    if before.kind in ("and", "or", "comma", "versus") and beside(tags, before, -1).kind == "client":
        return context.view.find_client(tag.text) is not None and after.kind not in ("unit", "term")
    before = beside(tags, tag, -1, ("verb", "of", "in", "filler"))
    if before.kind in ("compare", "between", "to") or after.kind in ("unit", "bound", "to"):
        return False
    if len(tag.text) >= ID_DIGITS and tag.numbers[0] % 1000:
        return True
    if can_be(before, _is_input) or (can_be(after, _is_input) and after.end - after.start < 3 and not after.weak):
        return len(tag.text) > 4 and tag.numbers[0] % 100 != 0 and context.view.find_client(tag.text) is not None
    counts = first(tags, "stat", "rate", "rank", "sort", "by") or any(t.value == "many" for t in tags)
    round_number = tag.numbers[0] % 100 == 0 or before.kind == "and"
    small = len(tag.text) < 3 and not (context.is_about_one and not getattr(context.last, "changes", ()))
    if after.kind == "own" or not (small or round_number or (counts and len(tag.text) < 5)):
        return context.view.find_client(tag.text) is not None
    return False


def _is_input(sense: Sense) -> bool:
    return is_number(sense) and sense.column.role != "score"


def _introduced(run: Tags) -> Tags:
    """Drops the "customer number" from before an id."""
    kept = [tag for tag in run[:-1] if tag.kind == "stat" and tag.text != "#"]
    return [*kept, run[-1]]


def _by_name(run: Tags, context: Context) -> Tags | None:
    """Names are often ordinary words, so one is looked up only after a cue, or if it is capitalised and unknown."""
    cued = len(run) > 1 and run[0].kind in ("named", "clients")
    words = run[cued:]
    looks_like_name = words[0].text.istitle() and (words[0].kind == "unknown" or (cued and run[0].value == "one"))
    columns = context.view.catalog.with_role("name")
    if not columns or not (looks_like_name or (cued and run[0].kind == "named")) or likeliest(words[0], is_value):
        return None
    name = " ".join(tag.text for tag in words)
    full_name = f"concat_ws(' ', {', '.join(quoted(column.name) for column in columns)})"
    tests = " AND ".join(f"list_contains(string_split(lower({full_name}), ' '), lower(?))" for _ in name.split())
    found = context.view.rows(f"SELECT client_id FROM clients WHERE {tests} ORDER BY 1", name.split())
    if len(found) == 1:
        return [merged("client", run, value=str(found[0][0]))]
    if not found:
        return None
    if run[0].kind == "named" and len(columns) == 1 and run[0].text.casefold().startswith(("named", "call", "surn")):
        return [merged("test", run, where=(Condition(column=columns[0].name, op="=", values=(name,)),))]
    choices = [f"client {client_id}" for (client_id,) in found[:MAX_CHOICES]]
    raise Unclear(f"{counted(len(found))} are called {name}. Which do you mean?", merged("client", run), choices)


def _own_book(tags: Tags, tag: Tag, context: Context) -> Tag:
    manager = context.view.catalog.manager
    named = any(can_be(other, lambda sense: is_value(sense) and sense.column is manager) for other in tags)
    if manager is None or named or context.view.caller.book:
        return replace(tag, kind="clients", value="many")
    if context.manager:
        note = f"I took your clients to be {context.manager}'s."
        return merged("term", [tag], note, senses=(Sense(manager, (context.manager,)),))
    if not manager.values:
        raise UserError("This data names no relationship manager, so I cannot tell which clients are yours.")
    choices = [f"{name}'s clients" for name in manager.values[:8]]
    raise Unclear("Whose clients are yours? Name the relationship manager.", tag, choices)
