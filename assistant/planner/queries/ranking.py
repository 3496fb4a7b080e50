"""What a question sorts by, and which way."""

from dataclasses import dataclass, replace

from assistant.planner.clauses.conditions import GOOD_FIT, is_outcome
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, first, of_kind, swapped
from assistant.planner.language.terms import best_columns, can_be, chosen, is_number, is_score, likeliest
from churn_engine.workspace.manifest import ProfiledColumn
from tools.catalog import Catalog

LINKS = (
    *("limit", "of", "in", "clients", "verb", "with", "stat", "rank"),
    *("test", "those", "sort", "by", "refer", "own", "ordinal", "unit"),
)


@dataclass(frozen=True)
class Order:
    """With no `column`, it is the first measure's, or else a default."""

    direction: str  # desc, asc, best, worst, common or rare
    column: ProfiledColumn | None = None
    term: Tag | None = None

    def descending(self, column: ProfiledColumn | None) -> bool:
        if self.direction not in ("best", "worst"):
            return (self.direction in ("desc", "common")) != (self.term is not None and "inverse" in self.term.value)
        harmful = column is not None and column.role in ("label", "score") and column.name != "literacy_score"
        return (self.direction == "worst") == harmful


def take_order(tags: Tags, catalog: Catalog, *, follows_a_list: bool) -> tuple[Tags, Order | None]:
    """The tags without the column that they sort by, and the order."""
    sort, term, ranks = first(tags, "sort"), _sorting_group(tags), _telling_ranks(tags)
    if not ranks and not sort and not (term and (follows_a_list or first(tags, "limit", "list"))):
        return tags, None
    own = next((tag for tag in ranks if tag.senses), None)
    for anchor in [*([sort] if sort else []), *([] if own else reversed(ranks))]:
        term = term or _ranked_term(tags, anchor, catalog)
    direction = ranks[-1].value if ranks else "desc"
    if own:
        _check_one_ranking(tags, own, term)
    if term is None:
        return tags, Order(own.value, own.senses[0].column) if own else Order(direction)
    # "The biggest claim" is an amount, and not a count.
    amounts = tuple(sense for sense in term.senses if sense.column.unit == "money" and sense.score > GOOD_FIT)
    meant = replace(term, senses=amounts) if amounts and any(tag.says("size") for tag in ranks) else term
    column = chosen(meant, is_number).column if can_be(meant, is_number) else term.senses[0].column
    return swapped(tags, [term]), Order(direction, column, term)


def _telling_ranks(tags: Tags) -> Tags:
    """The words that give the direction: in "top five lowest", not "top"."""
    ranks = [tag for tag in of_kind(tags, "rank") if not tag.says("top")] or of_kind(tags, "rank")
    if len({tag.value for tag in ranks if not tag.senses}) < 2 or not first(tags, "and", "or"):
        return ranks
    if not first(tags, "group", "which"):
        raise Unclear("Please ask for the highest and the lowest one at a time.")
    return ranks[:1]


def _check_one_ranking(tags: Tags, own: Tag, term: Tag | None) -> None:
    """`own` names its column, as "newest" does."""
    column = own.senses[0].column
    others = [beside(tags, tag, 1) for tag in of_kind(tags, "rank") if not tag.senses and not tag.says("top")]
    rivals = [tag for tag in others if likeliest(tag, is_number)] + ([term] if term and is_score(own.senses[0]) else [])
    for rival in rivals:
        if column.name not in best_columns(rival):
            raise Unclear(f"I can rank by one thing only: {column.title} or {rival.senses[0].column.title}.")


def _sorting_group(tags: Tags) -> Tag | None:
    """ "By balance" sorts where there is no figure to split."""
    groups = [tag for tag in of_kind(tags, "group") if tag.weak == "sort" and not tag.value]
    sortable = [tag for tag in groups if tag.senses[0].column.kind in ("number", "date")]
    of_the_top = sortable and beside(tags, sortable[0], -1, ("clients", "test")).kind == "limit"
    return sortable[0] if sortable and (of_the_top or not first(tags, "measure", "stat")) else None


def _is_sortable(tag: Tag) -> bool:
    return likeliest(tag, lambda sense: is_number(sense) or sense.column.kind == "date")


def _ranked_term(tags: Tags, anchor: Tag, catalog: Catalog) -> Tag | None:
    following = beside(tags, anchor, 1, ("stat", "limit", "of"))
    if following.kind == "measure" or (following.value == "named" and is_outcome(following, catalog)):
        return None
    after, before = beside(tags, anchor, 1, LINKS), beside(tags, anchor, -1, ("comma", "verb", "in", "sort", "by"))
    if can_be(after, is_number) or _is_sortable(after):
        strong = beside(tags, after, 1)
        return strong if after.weak and _is_sortable(strong) else after
    loose = [tag for tag in tags if _is_sortable(tag) and beside(tags, tag, -1).kind != "which"]
    loose.sort(key=lambda tag: (bool(tag.weak), tag is not before))
    return loose[0] if loose and not (first(tags, "measure") and loose[0].weak) else None
