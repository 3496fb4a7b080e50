"""What people say around a question: small talk, reasons, asides and corrections."""

from dataclasses import replace

from assistant.planner.clauses.strange import (
    ASKING,
    HEADS,
    RESTRICTING,
    STRANGE,
    describes_clients,
    may_be_the_subject,
    may_restrict,
)
from assistant.planner.language.tags import Tag, Tags, beside, cut_after, first, of_kind, rewrite, swapped, without
from assistant.planner.language.terms import (
    best_columns,
    is_column,
    is_number,
    is_own,
    is_value,
    likeliest,
    picks_clients,
)

CONTINUING = ("in", "with", "who", "by", "of", "and", "or", "to")
# A clause with one of these kinds is part of the question, however it is put.
NEVER_ASIDE = (
    *(*HEADS, *RESTRICTING, *STRANGE, "which", "list", "refer", "by", "degree", "period", "date", "month"),
    *("compare", "between", "bound", "decade", "change", "missing", "sign", "clients", "likely"),
)
# A remark may count the cells of a table, but a larger number is a threshold.
MOST_CELLS = 15


def without_small_talk(tags: Tags) -> Tags:
    """Leaves out the clauses that speak of the asker and not of the clients, such as "I have a meeting at 3"."""
    tags = rewrite(tags, "(?<=.) reason ((?!stop|comma).)*", _without_reason)
    tags = [replace(tag, kind="me") if tag.kind == "reason" else tag for tag in tags]
    clauses = cut_after(tags, "stop", "comma")
    talk = [clause if _is_small_talk(clause) else _chatter(clause) if clauses[1:] else [] for clause in clauses]
    rest = _without(tags, [part for part in talk if not any(may_be_the_subject(tags, tag) for tag in part)])
    return rest if first(rest, *ASKING, "term", "number", "person") else tags


def without_asides(tags: Tags) -> tuple[Tags, list[str]]:
    """Leaves out remarks that add no condition, such as "all six cells", and says so."""
    asides = [part for part in cut_after(tags, "stop") if _is_anecdote(part, tags)]
    asides += _guesses(_without(tags, asides))
    asides += [part for part in _preambles(_without(tags, asides)) if _names_nobody(part, _without(tags, [part]))]
    asides += [part for part in cut_after(_without(tags, asides), "stop", "comma") if _is_aside(part)]
    asides = [part for part in asides if not any(may_be_the_subject(tags, tag) for tag in part if tag in tags)]
    rest = _without(tags, asides)
    said = [" ".join(dict.fromkeys(tag.text for tag in without(part, "stop", "comma"))) for part in asides]
    return (rest, [f'I set aside "{words}".' for words in said]) if first(rest, *HEADS, "list", "which") else (tags, [])


def with_corrections(tags: Tags) -> Tags:
    """In "the east, no sorry, the south", what follows takes the place of the like thing before."""
    for marker in [tag for tag in of_kind(tags, "again") if tag.value == "correction"]:
        at = tags.index(marker)
        new = first(tags[at:], "term", "number", "stat", "rank", "client")
        old = next((tag for tag in reversed(tags[:at]) if new and _is_like(tag, new)), None)
        if old and new and beside(tags, new, -1).kind == "compare":
            tags = swapped(tags, [marker, old, *of_kind([beside(tags, old, -1)], "compare")])
        elif old and new:
            tags = swapped(swapped(tags, [marker, new]), [old], replace(new, start=old.start, end=old.end))
    return tags


def is_statement(sentence: Tags) -> bool:
    """Whether a sentence tells of the asker or a client, and asks for nothing."""
    wishes = any(tag.says("speech") or tag.says("asking") for tag in sentence) or first(sentence, "list", "stat")
    tells = sentence[0].kind in ("me", "client") and not sentence[0].says("polite")
    return tells and sentence[-1].words == (".",) and not wishes


def _without(tags: Tags, parts: list[Tags]) -> Tags:
    dropped = {tag.start for part in parts for tag in without(part, "stop", "comma")}
    return [tag for tag in tags if tag.start not in dropped]


def _is_personal(clause: Tags) -> bool:
    return any(tag.kind == "me" and not tag.says("polite") for tag in clause)


def _restricts(tags: Tags) -> bool:
    return bool(first(tags, *ASKING, *RESTRICTING)) or any(map(picks_clients, tags))


def _without_reason(run: Tags) -> Tags | None:
    """ "... because I have a meeting" says why the answer is wanted."""
    return None if _restricts(run) or first(run, "compare", "list", "by", "month", "date") else []


def _is_small_talk(clause: Tags) -> bool:
    if [tag.kind for tag in clause[:3]] == ["refer", "verb", "not"] and not first(clause, "term", "number", *STRANGE):
        return True  # "they are not my patch"
    if [tag.kind for tag in without(clause, "stop", "comma")] == ["refer", "unknown", "it"]:
        return True  # "they skew it"
    if _restricts(clause) or first(clause, "again", "refer"):
        return False
    if clause[-1].words == ("!",) and len(clause) < 4 and not first(clause, "term", "absent", "number"):
        return True
    if clause[0].kind == "compare" and not without(clause[1:], "filler", "verb", "me", "comma"):
        return True  # "before the meeting starts,"
    personal, strange = _is_personal(clause), of_kind(clause, *STRANGE)
    columns = [tag for tag in of_kind(clause, "term") if not tag.weak and (is_own(tag.senses[0]) or not personal)]
    if columns or any(describes_clients(clause, tag) for tag in strange):
        return False
    if personal:
        wishes = first(clause, "number") and any(tag.says("wish") for tag in clause)
        return not wishes and not (first(clause, "list", "clients") and not strange)
    spoken = first(clause[1:], "verb") and (clause[-1].kind == "stop" or any(tag.says("speech") for tag in clause))
    conditional = first(clause, "number", "clients", "term", *(() if spoken else ("absent", "degree", "not")))
    stands_alone = clause[0].kind not in CONTINUING and len(without(clause, "stop", "comma")) > 2
    return bool(strange or spoken) and stands_alone and not conditional


def _chatter(clause: Tags) -> Tags:
    """The words that add nothing to a remark that names clients: "I am covering for Dev while he is off"."""
    if not _is_personal(clause) or first(clause, *ASKING, "only", "among", "again", "list", "which", "if"):
        return []
    content = of_kind(clause, "term", "number", "degree", "clients", "decade")
    loose = of_kind(clause, "not", "yes", "change", "period", *["except"] * _is_personal(clause[1:3]))
    after = [tag for tag in loose if not content or tag.start > content[-1].end]
    talk = [tag for tag in of_kind(clause, "filler") if not describes_clients(clause, tag)]
    return [*after, *talk, *(tag for tag in of_kind(clause, "unknown") if not may_restrict(clause, tag))]


def _preambles(tags: Tags) -> list[Tags]:
    """The sentences before the last that asks, and what a colon or a "so" sets before it."""
    ends = [tag for tag in of_kind(tags, "comma") if tag.words == (":",) or beside(tags, tag, 1).words == ("so",)]
    marked = [replace(tag, kind="stop") if tag in ends else tag for tag in tags]
    sentences = cut_after(marked, "stop")
    asking = [at for at, sentence in enumerate(sentences) if first(sentence, *HEADS, "which", "list")]
    return sentences[: max(asking, default=0)]


def _names_nobody(preamble: Tags, rest: Tags) -> bool:
    """Whether it says nothing that the question could lean on: "Audit request 14(b):", "Hope you are well."."""
    terms = [tag for tag in of_kind(preamble, "term") if picks_clients(tag) or (is_own(tag.senses[0]) and not tag.weak)]
    limits = first(preamble, "compare", "between", "bound", "decade", "if", "date", "month", "period")
    if terms or limits or first(preamble, *HEADS, *RESTRICTING) or first(rest, "refer", "those"):
        return False
    if first(preamble, "absent") and (preamble[0].kind in (*CONTINUING, "absent") or len(preamble) < 5):
        return False
    words = without(preamble, "verb") if first(preamble, *STRANGE, "degree") else []
    people = any(tag.says("plural") or describes_clients(preamble, tag) for tag in words)
    named = any(tag.text.istitle() for tag in of_kind(preamble[1:], *STRANGE))
    own_subject = first(rest, "clients", "all") or any(map(picks_clients, rest))
    return not named and (not people or bool(own_subject and _is_personal(preamble)))


def _guesses(tags: Tags) -> list[Tags]:
    """In "I get 412 for inactive men. What is the real count?", the number is the asker's own answer."""
    *earlier, last = cut_after(tags, "stop") or [[]]
    if not any(tag.says("real") for tag in last):
        return []
    numbers = [tag for sentence in earlier for tag in of_kind(sentence, "number") if not tag.unit]
    return [[tag] for tag in numbers if beside(tags, tag, -1).kind in ("verb", "filler")][:1]


def _is_aside(clause: Tags) -> bool:
    words = without(clause, "stop", "comma")
    if not words or first(words, *NEVER_ASIDE) or any(map(picks_clients, words)):
        return False
    if number := first(words, "number", "amount"):
        return (
            not first(words, "term", "unit") and len(words) > 2 and not number.unit and number.numbers[0] <= MOST_CELLS
        )
    return words[0].kind == "not" or not first(words, "not", "with")


def _is_anecdote(sentence: Tags, tags: Tags) -> bool:
    """A statement about the asker's day, whose groups the question itself names again."""
    if not _is_personal(sentence) or first(sentence, *HEADS, *RESTRICTING, "absent", "which", "list"):
        return False
    rest = _without(tags, [sentence])
    if first(rest, "refer", "it") or not (
        any(map(picks_clients, rest)) or first(rest, "by", "compare", "versus", "all")
    ):
        return False
    again = {sense.column.name for tag in rest for sense in tag.senses}
    needed = {
        tag.senses[0].column.name for tag in filter(picks_clients, sentence) if tag.senses[0].column.role != "label"
    }
    return needed <= again and not first(sentence, "compare", "between")


def _is_like(one: Tag, other: Tag) -> bool:
    if one.kind != other.kind or one.kind != "term":
        return one.kind == other.kind
    if likeliest(other, is_value):
        return likeliest(one, is_value) and best_columns(one) == best_columns(other)
    return likeliest(one, is_column) and likeliest(one, is_number) == likeliest(other, is_number)
