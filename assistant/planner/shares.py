"""Which conditions of a share pick its numerator, and which the clients that it is a share of."""

from assistant.planner.logic import columns_of
from assistant.planner.tags import Tag, Tags, beside, first, of_kind
from tools.catalog import Catalog


def numerator(tags: Tags, share: Tag, catalog: Catalog) -> Tags:
    """In "what share of German women have left", the tests after the main verb."""
    at = tags.index(share)
    before = beside(tags, share, -1)
    if (
        before.kind == "test"
        and before.end == share.start
        and not share.text.casefold().startswith(("what", "as", "how"))
    ):
        return [before]
    clause = _until(tags[at + 1 :], "stop", "among")
    tests = of_kind(clause, "test")
    if not tests:
        return of_kind(tags[:at], "test")[-1:] if not first(tags, "among", "group") or first(tags[at:], "among") else []
    start = _predicate(clause, catalog)
    if start is None:
        return _without_verb(clause, tests, catalog)
    said = of_kind(clause[start:], "test")
    if not said:
        return tests[-1:]
    # A place or "for ..." that trails the predicate says where to look: "are inactive in Germany".
    scope = next((test for test in said[1:] if _is_scope(clause, test, catalog)), None)
    return said[: said.index(scope)] if scope else said


def _until(tags: Tags, *kinds: str) -> Tags:
    end = first(tags, *kinds)
    return tags[: tags.index(end)] if end else tags


def _is_verb(tag: Tag, catalog: Catalog) -> bool:
    if tag.kind == "test":
        word = tag.text.split()[0].casefold()
        return (
            _is_outcome(tag, catalog)
            and not word.endswith("ers")
            or word in ("hold", "keep", "earn", "make", "pay", "spend", "use", "stream")
        )
    return tag.kind == "verb" or tag.weak == "verb"


def _is_outcome(test: Tag, catalog: Catalog) -> bool:
    return any(catalog[name].role == "label" or name == "churn_predicted" for name in columns_of(test.where))


def _predicate(clause: Tags, catalog: Catalog) -> int | None:
    """Where the main verb is. One that follows "who" belongs to the subject, as do those that "and" joins to it."""
    relative = False
    for at, tag in enumerate(clause):
        before = beside(clause, tag, -1)
        if tag.kind == "who" or (tag.kind == "which" and at):
            relative = True
        elif _is_verb(tag, catalog) and not (
            tag.kind == "test" and beside(clause, tag, 1).kind in ("clients", "test") and at < 2
        ):
            own = before.kind in ("who", "which", "and", "or", "not", "verb", "me") or (
                before.kind == "term" and not before.weak
            )
            participle = tag.text.split()[0].endswith("ing")
            if not (relative and own) and not participle:
                return at
    return None


def _without_verb(clause: Tags, tests: Tags, catalog: Catalog) -> Tags:
    """As in "share of clients who left in Spain", or "percentage of women among leavers"."""
    relative = first(clause, "who", "with")
    inner = [test for test in tests if relative and test.start > relative.start] or tests
    unscoped = [test for test in inner if not _is_scope(clause, test, catalog)] or inner[-1:]
    if relative and inner is not tests:
        outcomes = [test for test in unscoped if _is_outcome(test, catalog)]
        return outcomes if outcomes and not first(clause, "and") else unscoped
    return (
        unscoped[:1]
        if beside(clause, unscoped[0], 1).kind == "clients"
        and len(unscoped) > 1
        and unscoped[0] is tests[0]
        and _is_outcome(unscoped[0], catalog)
        else unscoped[-1:]
    )


def _is_scope(clause: Tags, test: Tag, catalog: Catalog) -> bool:
    link = beside(clause, test, -1, ("clients",))
    joined = beside(clause, test, -1, ("in", "of", "verb", "clients")).kind in ("and", "or")
    return link.kind in ("in", "of", "comma") and not joined and clause.index(link) > 0 if link in clause else False
