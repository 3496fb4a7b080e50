"""What a question sorts by, and which way."""

from dataclasses import dataclass

from assistant.planner.tags import Tag, Tags, beside, can_be, chosen, first, is_number, likeliest, of_kind, swapped
from churn_engine.workspace.manifest import ProfiledColumn

LINKS = (
    "limit",
    "of",
    "in",
    "clients",
    "verb",
    "with",
    "stat",
    "rank",
    "test",
    "those",
    "sort",
    "by",
    "refer",
    "own",
    "ordinal",
    "unit",
)


@dataclass(frozen=True)
class Order:
    """With no `column`, it is the first measure's, or else a default."""

    direction: str  # desc, asc, best, worst, common or rare
    column: ProfiledColumn | None = None
    inverse: bool = False
    term: Tag | None = None

    def descending(self, column: ProfiledColumn | None) -> bool:
        if self.direction not in ("best", "worst"):
            return (self.direction in ("desc", "common")) != self.inverse
        harmful = (
            column is None or column.role == "label" or (column.role == "score" and column.name != "literacy_score")
        )
        return (self.direction == "worst") == harmful


def take_order(tags: Tags) -> tuple[Tags, Order | None]:
    """The tags without the column that they sort by, and the order."""
    ranks, sort = of_kind(tags, "rank"), first(tags, "sort")
    if not ranks and not sort and not (first(tags, "limit") and _sorting_group(tags, None)):
        return tags, None
    telling = [tag for tag in ranks if tag.text.casefold() != "top"] or ranks
    if len({tag.value for tag in telling if not tag.senses}) > 1 and first(tags, "and", "or"):
        telling = telling[:1]
    direction = telling[-1].value if telling else "desc"
    own = next((tag for tag in telling if tag.senses), None)
    term = _sorting_group(tags, sort or first(tags, "rank"))
    for anchor in [*([sort] if sort else []), *([] if own else reversed(telling))]:
        term = term or _ranked_term(tags, anchor)
    if term is None and own:
        return tags, Order(own.value, own.senses[0].column)
    if term is None:
        return tags, Order(direction)
    column = chosen(term, is_number).column if can_be(term, is_number) else term.senses[0].column
    if own and own.senses[0].column is not column and not can_be(term, is_number) and len(telling) == 1:
        direction = own.value
    return swapped(tags, [term]), Order(direction, column, "inverse" in term.value, term)


def _sorting_group(tags: Tags, anchor: Tag | None) -> Tag | None:
    """ "By balance" sorts where there is no figure to split."""
    if first(tags, "measure", "stat"):
        return None
    groups = [tag for tag in of_kind(tags, "group") if tag.weak == "sort" and not tag.value]
    return next((tag for tag in groups if tag.senses[0].column.kind in ("number", "date")), None)


def _ranked_term(tags: Tags, anchor: Tag) -> Tag | None:
    def fits(tag: Tag) -> bool:
        return likeliest(tag, lambda sense: is_number(sense) or sense.column.kind == "date")

    after, before = beside(tags, anchor, 1, LINKS), beside(tags, anchor, -1, ("comma", "verb", "in", "sort", "by"))
    if can_be(after, is_number) or fits(after):
        strong = beside(tags, after, 1)
        return strong if after.weak and fits(strong) else after
    if beside(tags, anchor, 1, ("stat", "limit")).kind == "measure":
        return None
    loose = sorted(filter(fits, tags), key=lambda tag: (bool(tag.weak), tag is not before))
    return loose[0] if loose and not (first(tags, "measure") and loose[0].weak) else None
