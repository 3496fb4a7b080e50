"""Questions whose subject is a group, such as a region or a manager, and not a client."""

from dataclasses import replace

from assistant.planner.context import Context
from assistant.planner.language.neighbours import is_category
from assistant.planner.language.tags import Sense, Tag, Tags, Unclear, beside, cut_after, first, of_kind
from assistant.planner.language.terms import is_column, is_label, is_number, is_score, likeliest, picks_clients


def with_subjects(tags: Tags, context: Context) -> Tags:
    """A question word that asks for a column becomes a group."""
    concepts = [_asked_for(tags, tag) for tag in tags]
    return [
        replace(tag, kind="group", senses=(Sense(context.column(concept)),), weak="who" * (concept == "manager"))
        if concept and (concept != "manager" or context.lexicon.concept(concept))
        else tag
        for tag, concept in zip(tags, concepts, strict=True)
    ]


def check_no_group_condition(tags: Tags) -> None:
    """ "Regions with no leavers" and "countries with an average over 70k" pick groups, which no tool can."""
    for clause in cut_after(tags, "stop", "comma"):
        for subject in filter(lambda tag: _is_a_group(clause, tag), clause):
            link = beside(clause, subject, 1, ("bands",))
            said = clause[clause.index(link) :] if link.kind in ("with", "who", "verb", "not") else []
            if _is_on_a_figure(said) or _is_on_every_member(said):
                raise Unclear(f"I cannot keep only the groups that pass that. Ask for the figure by {subject.text}.")


def _asked_for(tags: Tags, tag: Tag) -> str | None:
    """ "Where do we lose the most" asks for a region, and "who has the riskiest clients" for a manager."""
    verb = beside(tags, tag, 1)
    if first(tags, "cue") or beside(tags, tag, -1, ("me", "and", "list")).kind not in ("stop", "comma"):
        return None
    if tag.says("who") and likeliest(verb, lambda sense: sense.column.role == "manager" and not sense.values):
        return "manager" if first(tags, "rank") else None
    if tag.says("whose") and tag.kind == "term" and not first(tags, "rank", "stat", "rate"):
        return "manager"
    if tag.says("who") and verb.says("owning") and (rank := beside(tags, verb, 1)).kind == "rank":
        return "manager" if beside(tags, rank, 1, ("term",)).says("clientele") else None
    if tag.says("where") and verb.kind == "verb" and first(tags[tags.index(tag) :], "term", "rank", "clients"):
        flows = any(likeliest(other, lambda s: is_score(s) and s.column.unit == "money") for other in tags)
        return "destination" if flows and any(other.says("heading") for other in tags) else "region"
    return None


def _is_a_group(clause: Tags, tag: Tag) -> bool:
    before = beside(clause, tag, -1)
    if not likeliest(tag, lambda sense: is_column(sense) and sense.column.kind != "flag"):
        return False
    if likeliest(tag, is_number):
        return before.kind == "which" or (before.kind in ("stop", "list") and tag.says("plural"))
    return before.kind == "which" or (before.kind != "by" and (likeliest(tag, is_category) or tag.says("plural")))


def _is_on_a_figure(said: Tags) -> bool:
    """A threshold on a group's average, rate or size."""
    amount = next((tag for tag in of_kind(said, "amount") if tag.value), None)
    if amount is None or first(said, "rank"):
        return False
    before, counted = said[: said.index(amount)], beside(said, amount, 1, ("term",))
    churn = amount.unit == "percent" and any(likeliest(tag, is_label) for tag in before)
    size = not first(before, "term", "clients") and not amount.unit
    people = picks_clients(beside(said, amount, 1)) or counted.kind == "clients"
    return bool(first(before, "stat", "rate")) or churn or (size and people)


def _is_on_every_member(said: Tags) -> bool:
    """ "No leavers", "only active members"."""
    word = next((tag for tag in said if tag.kind not in ("with", "who", "verb")), None)
    if word is None or (word is said[0] and not word.says("without")):
        return False
    if word.kind not in ("not", "nobody", "only") and not (word.kind == "amount" and word.numbers == (0,)):
        return False
    whom = beside(said, word, 1, ("verb",))
    people = likeliest(whom, lambda sense: is_label(sense) or sense.column.meaning == "gender")
    people = people or (picks_clients(whom) and whom.says("plural"))
    return word.kind == "nobody" or people or beside(said, word, 1, ("verb", "term")).kind == "clients"
