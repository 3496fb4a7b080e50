"""Which conditions of a share pick its numerator, and which the clients that it is a share of."""

from assistant.planner.clauses.conditions import is_outcome
from assistant.planner.clauses.logic import columns_of
from assistant.planner.language.tags import Tag, Tags, beside, cut_after, first, of_kind, without
from tools.catalog import Catalog

# After these, a verb belongs to a relative clause that has begun.
WITHIN_CLAUSE = ("who", "and", "or", "not", "verb", "me")


def numerator(tags: Tags, share: Tag, catalog: Catalog) -> Tags:
    """In "what share of German women have left", the tests after the main verb."""
    at, before = tags.index(share), beside(tags, share, -1, ("to",))
    adjoins = before.end == share.start or (share.kind == "rate" and not share.value)
    if before.kind == "test" and adjoins and not share.says("asking"):
        return [before]
    clause = without(cut_after(tags[at:], "stop", "among")[0][1:], "stop", "among")
    tests = of_kind(clause, "test")
    # "Women as a share of leavers" names its numerator first.
    named_first = of_kind(cut_after(tags[: at + 1], "stop", "comma")[-1], "test")
    has_base = tests and beside(tags, tests[0], -1, ("of", "clients")) is share
    if named_first and has_base and (share.says("as") or before.says("as")):
        return named_first
    if not tests:
        introduced = first(tags[:at], "among", "group") or (share.says("of") and first(clause, "refer"))
        return [] if introduced and len(of_kind(tags, "test")) != 1 else of_kind(tags[:at], "test")[-1:]
    if clause[0].says("doing") and share.says("often"):
        return tests[-1:]  # "how often do inactive women leave"
    start = _predicate(clause, catalog)
    said = of_kind(clause[start:], "test") if start is not None else []
    if not said:
        return _without_verb(clause, tests, catalog)
    # A place or "for ..." that trails the predicate says where to look: "are inactive in Germany".
    scope = next((test for test in said[1:] if _is_scope(clause, test, catalog)), None)
    return said[: said.index(scope)] if scope else said


def _is_verb(clause: Tags, tag: Tag, catalog: Catalog) -> bool:
    if tag.says("ongoing"):
        return False
    if tag.kind != "test":
        return "verb" in (tag.kind, tag.weak)
    adjective = clause.index(tag) < 2 and beside(clause, tag, 1).kind in ("clients", "test", "verb")
    return (tag.says("action") or (is_outcome(tag, catalog) and not tag.says("people"))) and not adjective


def _predicate(clause: Tags, catalog: Catalog) -> int | None:
    """Where the main verb is. One that follows "who" belongs to the subject, as do those that "and" joins to it."""
    relative = False
    for at, tag in enumerate(clause):
        before = beside(clause, tag, -1)
        relative = relative or tag.kind == "who"
        within = relative and (before.kind in WITHIN_CLAUSE or (before.kind == "term" and not before.weak))
        if _is_verb(clause, tag, catalog) and not within:
            return at
    return None


def _without_verb(clause: Tags, tests: Tags, catalog: Catalog) -> Tags:
    """As in "share of clients who left in Spain", or "percentage of women among leavers"."""
    if tests[0].value == "named" and is_outcome(tests[0], catalog) and clause.index(tests[0]) < 2:
        return tests[:1]
    relative = first(clause, "who", "with")
    inner = [test for test in tests if relative and test.start > relative.start]
    unscoped = [test for test in inner or tests if not _is_scope(clause, test, catalog)] or (inner or tests)[-1:]
    outcomes = [test for test in unscoped if is_outcome(test, catalog)]
    if inner:
        return outcomes if outcomes and not first(clause, "and") else unscoped
    return unscoped[-1:]


def _is_scope(clause: Tags, test: Tag, catalog: Catalog) -> bool:
    link = beside(clause, test, -1, ("clients", "those"))
    if link.kind == "with" and (opener := beside(clause, link, -1, ("clients", "those"))).says("for"):
        link = opener
    joined = beside(clause, test, -1, ("in", "of", "verb", "clients", "comma")).kind in ("and", "or")
    place = link.kind == "in" and (
        beside(clause, test, 1).kind == "clients" or _is_place(test, catalog) or _follows_outcome(clause, link, catalog)
    )
    return (place or link.kind in ("of", "comma")) and not joined and clause.index(link) > 0


def _is_place(test: Tag, catalog: Catalog) -> bool:
    return all(catalog[name].meaning == "region" or catalog[name].role == "manager" for name in columns_of(test.where))


def _follows_outcome(clause: Tags, link: Tag, catalog: Catalog) -> bool:
    return is_outcome(beside(clause, link, -1), catalog)
