"""Whether a query answers the question that was asked, and all of it."""

from assistant.planner.clauses.logic import columns_of
from assistant.planner.clauses.predictions import CHURN_SCORES
from assistant.planner.clauses.reading import GLUE, check_all_used
from assistant.planner.context import Context
from assistant.planner.language.neighbours import is_category
from assistant.planner.language.tags import Tags, Unclear, beside, cut_after, first, of_kind, without
from assistant.planner.language.terms import likeliest
from assistant.planner.queries.draft import Draft
from assistant.planner.queries.followups import refers_back
from tools.toolbox.query_clients.arguments import QueryClients

# The kinds that a query reads. Any other that is left would be a dropped condition.
READ = (
    *GLUE,
    *("test", "measure", "stat", "rate", "howmuch", "group", "by", "spread", "term", "unit", "overview"),
    *("rank", "sort", "limit", "ordinal", "versus", "contrast", "more", "relate", "rest", "between", "or"),
    *("again", "fresh", "only", "all", "leavers", "person", "if", "present", "degree", "cue"),
)


def check_readable(tags: Tags, context: Context, *, follows: bool) -> None:
    """Raises if the question leans on something that is not there."""
    pointing = refers_back(tags)
    rebuilds = (first(tags, "again") and context.last) or first(tags, "stat", "measure", "rank")
    if follows and context.stalled and not rebuilds:
        raise Unclear("I could not answer the last question, so I cannot build on it. Please ask this one in full.")
    dangling = pointing and pointing.kind == "refer" and not follows and not first(tags, "test", "group")
    if pointing and (context.stalled or dangling):
        raise Unclear(f'Which clients do you mean by "{pointing.text}"?')
    for owner in of_kind(tags, "person") if context.is_about_one else ():
        if owner.says("possessive") and likeliest(owned := beside(tags, owner, 1), is_category):
            raise Unclear(f'Which is "{owner.text} {owned.text}"? Please name it.')
    for pointer in of_kind(tags, "who"):
        kind = beside(tags, pointer, 1)
        placed = pointer.says("pointing") and beside(tags, pointer, -1).kind in ("in", "of")
        if placed and likeliest(kind, is_category) and not (first(tags, "test") and first(tags, "rank", "group")):
            raise Unclear(f'Which is "{pointer.text} {kind.text}"? Please name it.')
    if first(tags, "if") and first(tags, "test") and any(tag.says("supposing") for tag in tags):
        raise Unclear('Do you want to try a change? Ask "what if ..." with the input and its new value.')
    _check_splits_named(tags)
    _check_one_list(tags)


def check_answers(call: QueryClients, draft: Draft, tags: Tags, *, follows: bool) -> None:
    """`tags` are the question's clauses, of which the draft holds those that no step has taken."""
    if call == draft.context.last and not first(tags, "again", "test", "measure", "stat", "group", "limit", "rank"):
        raise Unclear("What would you like to know about that answer?")
    left = [tag for tag in tags if tag in draft.tags or tag.kind not in ("not", "degree")]
    unread = {tag.kind for tag in without(left, *READ, *["drop"] * follows)}
    check_all_used(left, draft.context, *unread)
    _check_no_loose_or(draft.tags)
    _check_kind_of_answer(call, draft)
    if call.measures:
        _check_figure_is_wanted(call, draft.tags)
        _check_terms_used(call, draft)


def _check_kind_of_answer(call: QueryClients, draft: Draft) -> None:
    """ "When" wants a date, "first" an order, and "compare" two figures."""
    tags = draft.tags
    shown = {*call.columns, *(measure.column for measure in call.measures), call.sort and call.sort.column}
    dated = any(draft.column(name).kind == "date" for name in shown if name)
    if tags and tags[0].says("when") and beside(tags, tags[0], 1).kind == "verb" and not dated:
        raise Unclear("I cannot tell when. If a column holds that date, please name it.")
    for place in of_kind(tags, "ordinal") if not (call.sort or call.limit or draft.order) else ():
        if place.value != "1" or beside(tags, place, -1).kind in ("test", "verb"):
            raise Unclear(f'"{place.text}" by what? Name a column to rank by.')
    for which in of_kind(tags, "which"):
        if (asked := beside(tags, which, 1)).kind == "unit" and not (which.says("what") or call.group_by):
            raise Unclear(f"I cannot tell which {asked.text}. Ask for the figure over time, or by a column.")
    one_sided = not draft.is_split and len(call.measures) == 1 and call.measures[0].stat != "correlation"
    comparing = [tag for tag in of_kind(tags, "versus", "more", "contrast") if tag.value != "each"]
    comparing += of_kind(tags, "rest") if not (draft.base or draft.kept) else []
    if one_sided and comparing:
        raise Unclear(f'What should I compare in "{comparing[0].text}"? Name both groups, or give a threshold.')


def _check_figure_is_wanted(call: QueryClients, tags: Tags) -> None:
    for measure in of_kind(tags, "measure") if not call.group_by else ():
        link = beside(tags, measure, -1)
        owners = beside(tags, link, -1)
        listed = owners.kind == "clients" and beside(tags, owners, -1, ("test",)).kind in ("list", "which")
        if listed and link.kind in ("with", "verb"):
            raise Unclear(f"Do you want the {measure.text}, or the clients who have it? For those, give the value.")
    for tag in of_kind(tags, "stat", "rank", "unit") if all(m.stat == "count" for m in call.measures) else ():
        if tag.value == "money":
            raise Unclear(f'Which amount do you want in "{tag.text}"? Name its column.')
        if tag.value == "mean":
            raise Unclear(f'The "{tag.text}" of what? Name a column that holds numbers.')
        if tag.says("end") and beside(tags, tag, -1).kind == "in" and call.group_by and not first(tags, "which"):
            raise Unclear(f'Which is "{tag.text}"? Name the value.')


def _check_terms_used(call: QueryClients, draft: Draft) -> None:
    used: set[str | None] = {*columns_of(draft.where), *draft.split_columns}
    used |= {name for m in call.measures for name in (m.column, m.other_column, *columns_of(m.where))}
    used |= {*CHURN_SCORES[:2]} if used & {*CHURN_SCORES} else set()
    for tag in of_kind(draft.tags, "term"):
        # An everyday word may only link, as in "hold a card", but then something follows it.
        closes = beside(draft.tags, tag, 1).kind == "stop" and beside(draft.tags, tag, -1).says("owning")
        if (closes or not tag.weak) and not any(sense.column.name in used for sense in tag.senses):
            text = f'What should I do with "{tag.text}"? Give it a value or a threshold, or ask to split by it.'
            raise Unclear(text, tag, [f"by {tag.text}"])


def _check_splits_named(tags: Tags) -> None:
    if first(tags, "group", "versus", "contrast") or any(tag.value in ("and", "or") for tag in tags):
        return
    for by in of_kind(tags, "by"):
        repeats = by.value == "each" and first(tags, "spread", "which", "term")
        if not repeats and beside(tags, by, 1).kind in ("stop", "comma", "unit", "which", "refer", "verb"):
            raise Unclear(f'"{by.text}" what? This data has no such column to split by.')


def _check_one_list(tags: Tags) -> None:
    """ "The top three in each country" would be a list for each group, and not a ranking of the groups."""
    rank, each = first(tags, "rank"), [tag for tag in of_kind(tags, "group") if not tag.weak]
    if rank is None or not each or first(tags, "measure", "stat", "which"):
        return
    ranked = beside(tags, rank, 1, ("limit", "rank", "test", "term"))
    of_clients = ranked.kind == "clients" and (rank.senses or first(tags, "limit") or ranked.value == "one")
    if of_clients or (ranked in each and ranked.value != "bands" and beside(tags, ranked, -1).kind == "limit"):
        raise Unclear(f"I can rank the clients of one {each[0].senses[0].column.title} at a time. Which do you want?")


def _check_no_loose_or(tags: Tags) -> None:
    """Conditions on either side of an "or" that no rule has joined would be read as "and"."""
    for clause in cut_after(tags, "stop", "comma"):
        for joiner in of_kind(clause, "or"):
            at = clause.index(joiner)
            if first(clause[:at], "test") and first(clause[at:], "test"):
                raise Unclear('I could not tell what the "or" joins. Put the two conditions right beside it.')
