"""Groups of clients as a colleague names them: "inactive clients in Germany with 3 or more products"."""

import re
from typing import Literal, NamedTuple

from churn_engine.wording import counted, in_words, listed
from churn_engine.workspace.manifest import ProfiledColumn
from tools.access.catalog import Catalog
from tools.arguments import AnyOf, Condition, Filter
from tools.query.literal import NEGATIVE, comparison_words, filter_words, value_words
from tools.query.operands import rank_of, values_of

# In the order in which they follow the noun. An adjective goes before it.
Place = Literal["adjective", "plain", "with", "who", "whose", "where"]
PLACES: tuple[Place, ...] = ("plain", "with", "who", "whose", "where")
COMPASS = re.compile(r"((north|south)[- ]?)?(north|south|east|west)", re.IGNORECASE)
PEOPLE = re.compile(r".*(citizen|member|student|owner|holder|employee|resident|customer|client|user|senior)")
UNCOUNTED = re.compile(r".*(s|ing|ed|ance|ity|tion|support|children|tv|backup|internet|access|time)|.*[^a-z ].*")
VOWEL_SOUND = re.compile(r"[aio]|e(?!u)|u(?!ni|s[aeu]|ti|k\b)")
PLURAL = re.compile(r"(?:ie)?(?<![su])s\b|\b(?:children|people)\b")
COUNTED = re.compile(rf"number of (.*(?:{PLURAL.pattern}).*)|n (.+)|(\w+) count|(products)")
MOST_SPELLED, ON_A_LIST = 5, "on the given list of"
LIKELIEST_TO = "likeliest to move money"
MONEY_ENDS = {"institution": "to or from", "destination": "to", "source_product": "from"}
AMOUNTS = {
    ">": "more than {}",
    ">=": "{} or more",
    "<": "fewer than {}",
    "<=": "at most {}",
    "=": "{}",
    "between": "{} to {}",
}
SPANS = AMOUNTS | {">": "over {}", ">=": "at least {}", "<": "under {}"}
AGES = AMOUNTS | {">": "over {}", ">=": "{} or over", "<": "under {}", "<=": "{} or under"}


class Phrase(NamedTuple):
    place: Place
    words: str


def clients_words(where: Filter, catalog: Catalog) -> str:
    """As in "female clients in Germany", or "all clients in your book"."""
    return _around("clients", where, catalog) if where else f"all clients{catalog.scope}"


def some_clients(where: Filter, catalog: Catalog) -> str:
    """Without "all", to follow "no" or "31% of"."""
    return _around("clients", where, catalog)


def among_words(where: Filter, catalog: Catalog) -> str:
    """As in " among clients in Germany"; nothing for all clients."""
    return f" among {clients_words(where, catalog.unscoped)}" if where else ""


def counted_clients(count: int, where: Filter, catalog: Catalog) -> str:
    """As in "310 inactive clients aged over 50"."""
    number, noun = counted(count).split()
    return f"{number} {_around(noun, where, catalog)}"


def qualifier(where: Filter, catalog: Catalog) -> str:
    """What follows "310 clients", if anything: " in your book aged over 50 who are inactive"."""
    phrases = _phrases(where, catalog)
    after = [Phrase("who", f"are {phrase.words}") if phrase.place == "adjective" else phrase for phrase in phrases]
    return catalog.scope + _after(after)


def predicate(where: Filter, catalog: Catalog) -> str:
    """What follows "31% of clients": "are inactive and have a credit card"."""
    verbs = {"adjective": "are ", "plain": "are ", "with": "have ", "who": ""}
    phrases = _phrases(where, catalog)
    return listed(verbs.get(place, f"are clients {place} ") + words for place, words in phrases)


def _around(noun: str, where: Filter, catalog: Catalog) -> str:
    phrases = _phrases(where, catalog)
    adjectives = "".join(f"{words} " for place, words in phrases if place == "adjective")
    return adjectives + noun + catalog.scope + _after(phrases)


def _after(phrases: list[Phrase]) -> str:
    text = ""
    for place in PLACES:
        if parts := [phrase.words for phrase in phrases if phrase.place == place]:
            link = " and" if place in ("whose", "where") and re.search(r" who(se)? ", text) else ""
            text += f" {' '.join(parts)}" if place == "plain" else f"{link} {place} {listed(parts)}"
    return text


def _phrases(where: Filter, catalog: Catalog) -> list[Phrase]:
    """The two ends of a band make one phrase."""
    phrases, parts = [], list(where)
    while parts:
        band = _band(parts[0], parts[1], catalog) if parts[1:] else None
        phrases.append(band or _phrase(parts[0], catalog))
        del parts[: 2 if band else 1]
    return phrases


def _band(start: Condition | AnyOf, end: Condition | AnyOf, catalog: Catalog) -> Phrase | None:
    """Of whole numbers, at least 50 and under 60 is "50 to 59"."""
    match start, end:
        case (
            Condition(op=">=" | ">" as opening, values=(int() | float() as low,), column=name),
            Condition(op="<" | "<=" as closing, values=(int() | float() as high,), column=other),
        ) if name == other and low < high and catalog[name].kind == "number":
            if catalog[name].whole_numbers and (opening, closing) == (">=", "<") and low % 1 == high % 1 == 0:
                return _phrase(Condition(column=name, op="between", values=(low, high - 1)), catalog)
            ends = " and ".join(comparison_words(test, catalog) for test in (start, end) if isinstance(test, Condition))
            if catalog[name].meaning == "age":
                return Phrase("plain", f"aged {ends}")
            return Phrase("with", f"{with_article(catalog[name].title)} of {ends}")
    return None


def _phrase(part: Condition | AnyOf, catalog: Catalog) -> Phrase:
    if isinstance(part, AnyOf):
        return Phrase("where", f"either {filter_words((part,), catalog)}")
    column = catalog[part.column]
    if part.op in ("top", "bottom") and not part.per:
        return Phrase("plain", f"in the {part.op} {rank_of(part.values[0]):,} by {column.title}")
    if column.role == "id" and len(part.values) > MOST_SPELLED:
        return Phrase("plain", f"{'not ' if part.op in NEGATIVE else ''}{ON_A_LIST} {len(part.values):,}")
    is_plain = part.values and not part.other_column and part.op not in ("top", "bottom")
    if is_plain and column.kind == "number" and (phrase := _amount(part, column, catalog)):
        return phrase
    if is_plain and column.kind in ("flag", "category") and (phrase := _membership(part, column, catalog)):
        return phrase
    comparison = comparison_words(part, catalog)
    if column.kind == "number" and re.match(r"over|under|between|in the|at (least|most)", comparison):
        return Phrase(
            "with", f"{with_article(column.title)} {'of ' if comparison.startswith('at ') else ''}{comparison}"
        )
    return Phrase("whose", f"{column.title} is {comparison}")


def _amount(test: Condition, column: ProfiledColumn, catalog: Catalog) -> Phrase | None:
    if test.op not in AMOUNTS or any(isinstance(value, str) and value[:1].isalpha() for value in test.values):
        return None
    values = sorted(spelling for value in test.values for spelling in values_of(column, value, catalog))
    numbers = [value_words(column, value) for value in values]
    if column.meaning == "age":
        return Phrase("plain", f"aged {AGES[test.op].format(*numbers)}")
    is_least = test.op == "<=" and values == [column.minimum] and not catalog.is_monthly
    if things := COUNTED.fullmatch(column.title):
        thing = _things(next(filter(None, things.groups())), is_one=numbers == ["1"] and test.op != ">=")
        return Phrase("with", f"{AMOUNTS['=' if is_least else test.op].format(*numbers)} {thing}")
    name = re.fullmatch(rf"(.*?\D)( in)? {column.unit}", column.title)  # but not "visits in 12 months"
    if name and column.unit in ("days", "months", "years"):
        return Phrase("with", f"{with_article(name[1])} of {SPANS[test.op].format(*numbers)} {column.unit}")
    if test.op in ("=", "between"):
        return Phrase("with", f"{with_article(column.title)} of {' to '.join(numbers)}")
    return None


def _things(name: str, *, is_one: bool) -> str:
    """What a column counts. The noun need not come last, as in "calls last 3 months"."""
    if not PLURAL.search(name):
        return name if is_one else f"{name}s"
    singular = {"ies": "y", "s": "", "children": "child", "people": "person"}
    return PLURAL.sub(lambda ending: singular[ending[0]], name, count=1) if is_one else name


def _membership(test: Condition, column: ProfiledColumn, catalog: Catalog) -> Phrase | None:
    values = [spelling for value in test.values for spelling in values_of(column, value, catalog)]
    names, negated = [str(value) for value in values], test.op in NEGATIVE
    if column.kind == "flag":
        answers = {value in column.yes for value in values} or {False}
        is_whole = len(column.values) <= 2 or set(values) in ({*column.yes}, {*column.values} - {*column.yes})
        return _flag(column, answers.pop() != negated) if is_whole and len(answers) == 1 else None
    if column.meaning == "region" and all(name[:1].isalpha() for name in names):
        places = [f"the {name}" if COMPASS.fullmatch(name) else name for name in names]
        return Phrase("plain", f"outside {listed(places)}" if negated else f"in {listed(places, 'or')}")
    if (link := MONEY_ENDS.get(column.name)) and column.role in ("score", "ignored") and not negated:
        how = LIKELIEST_TO if column.role == "score" else "with money moving"
        return Phrase("plain", f"{how} {link} {listed(map(in_words, names), 'or')}")
    if column.role == "manager":
        return Phrase("plain", f"{'not ' if negated else ''}managed by {listed(names, 'or')}")
    if column.name == "risk_tier" and not negated:
        return Phrase("adjective", listed((f"{name}-risk" for name in names), "or"))
    return None if negated or len(names) != 1 else _one_value(column, names[0].casefold())


def _one_value(column: ProfiledColumn, value: str) -> Phrase | None:
    if value in ("female", "male") or (column.meaning == "gender" and value in ("f", "m")):
        return Phrase("adjective", "female" if value.startswith("f") else "male")
    if value in ("low", "medium", "high"):
        return Phrase("with", with_article(f"{value} {column.title}"))
    # Beside "No internet service", a plain No is not all who lack the thing.
    is_whole = not any(str(other).casefold().startswith("no ") for other in column.values)
    return _flag(column, value == "yes") if value == "yes" or (value == "no" and is_whole) else None


def _flag(column: ProfiledColumn, yes: bool) -> Phrase:
    no, title = "" if yes else "not ", column.title.removesuffix(" flag")
    if column.role == "label":
        return Phrase("who", "left" if yes else "stayed")
    if re.fullmatch(r"(is )?active( member| customer| client)?", title):
        return Phrase("adjective", "active" if yes else "inactive")
    if title.startswith("predicted"):
        return Phrase("plain", no + title)
    if not title.startswith("has ") and PEOPLE.fullmatch(title):
        return Phrase("who", f"are {no}{title.removeprefix('is ')}s")
    if title.startswith("is ") or re.fullmatch(r"\w+ed", title):
        return Phrase("who", f"are {no}{title.removeprefix('is ')}")
    if re.match(r"\w{3,}[^e]ed \w+ing\b", title):  # "stopped paying in salary"
        return Phrase("who", f"have {no}{title}")
    thing = re.sub(r"\bcomplain$", "complaint", title.removeprefix("has ").removeprefix("a "))
    return Phrase("with", with_article(thing) if yes else f"no {thing}")


def with_article(title: str) -> str:
    if UNCOUNTED.fullmatch(title) and not title.endswith("balance"):
        return title
    return f"{'an' if VOWEL_SOUND.match(title) else 'a'} {title}"
