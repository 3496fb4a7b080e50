"""The kind of a transaction and the institution on its other side, from lines such as `FPS TFR TO MONZO REF 482113`."""

import re
from functools import cache
from itertools import dropwhile, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa

from churn_engine.data.parsing.text import factorized
from churn_engine.data.report import Payee
from churn_engine.data.sheet import Sheet
from churn_engine.data.vocabulary import lists, unaccented
from churn_engine.settings import PayeeRole

WORDS = lists("payees")
SALARY = "salary"
RECEIPT = "receipt"  # money from a firm or a public body, which is pay if it comes each month
FEWEST_SENDERS = 5  # a person is paid by fewer of the bank's clients
LISTED_OTHERS = 10
NUMBERED_NAMES = {name: name.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")) for name in ("n26", "trading 212")}
BREAK = "|"
ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def with_payees(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """The table with `kind` and `institution` in place of `description`. The payees join the sheet's settings."""
    if "description" not in table:
        return table if "institution" in table else table.assign(institution=pd.Series(dtype="str").astype("category"))
    description, table = table["description"], table.drop(columns="description")
    if "institution" in table and "kind" in table:
        return table
    codes, lines = _lines(description, table.get("kind"))
    read = pd.DataFrame([_read(line) for line in lines], columns=["kind", "payee", "firm"], dtype="str")
    coded = {name: column.array.take(codes) for name, column in read.astype("category").items()}
    rows = pd.DataFrame(coded, table.index, copy=False)
    kind = rows["kind"].cat.set_categories([*WORDS["kinds"], "investment", "other", RECEIPT])
    kind = kind.mask((kind == SALARY) & (table["amount"] <= 0), "payment")
    kind = kind.mask(rows["firm"].notna() & (table["amount"] > 0), RECEIPT)
    if "institution" in table:
        return table.assign(kind=kind.mask(table["institution"].notna() & (kind == "other"), "transfer"))
    roles = _decide(sheet, rows.assign(client_id=table["client_id"], amount=table["amount"]))
    rivals = {name: "investment" if _has(name, "investors") else "transfer" for name in roles if roles[name] != "other"}
    is_rival = rows["payee"].isin(rivals) & kind.isin(["transfer", "other", "payment", "purchase", RECEIPT])
    kind = kind.mask(is_rival, "transfer").mask(
        is_rival & rows["payee"].isin([name for name in rivals if rivals[name] == "investment"]), "investment"
    )
    institution = rows["payee"].where(is_rival).cat.remove_unused_categories().cat.rename_categories(str.title)
    return table.assign(institution=institution, kind=kind.cat.remove_unused_categories())


def _lines(description: pd.Series, kind: pd.Series | None) -> tuple[np.ndarray, list[str]]:
    """Each row's line among the distinct ones, which are few without their numbers. A type code leads the line."""
    codes, distinct = _without_figures(description)
    text = distinct.astype("str").str.lower()
    for name, spared in NUMBERED_NAMES.items():
        text = text.str.replace(name, spared)
    shapes, lines = pd.factorize(text.str.replace(r"\b(ref)\d|\pL*\d[\pL\d]*", rf"\1 {BREAK}", regex=True))
    codes, lines = np.append(shapes, len(lines))[codes], [*lines, ""]
    if kind is None:
        return codes, lines
    types, names = factorized(kind)
    codes, pairs = pd.factorize((types.astype(np.int64) + 1) * len(lines) + codes)
    leads = ["", *names]
    return codes, [f"{leads[pair // len(lines)]} {BREAK} {lines[pair % len(lines)]}" for pair in pairs]


def _without_figures(description: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Codes and distinct lines, with every digit made 0, since a reference makes each of millions of lines unique."""
    if description.dtype != "str":
        return factorized(description)
    chunks = pa.chunked_array(pa.array(description)).chunks
    levelled = pa.chunked_array(map(_digits_as_zeros, chunks), pa.large_string()).dictionary_encode().to_pandas()
    names = "|".join(re.sub(r"\d", "0", name) for name in NUMBERED_NAMES)
    is_numbered = levelled.str.contains(names, case=False, na=False).to_numpy()
    codes, distinct = factorized(levelled)
    own_codes, as_written = factorized(description[is_numbered])
    codes = codes.astype(np.int32)
    codes[is_numbered] = len(distinct) + own_codes
    return codes, pd.concat([distinct, as_written], ignore_index=True)


def _digits_as_zeros(text: pa.Array) -> pa.Array:
    """Many times faster than a regular expression. No byte of another character is a digit in UTF-8."""
    nulls, offsets, letters = pa.concat_arrays([text.cast(pa.large_string())]).buffers()
    zeroed = pa.py_buffer(letters.to_pybytes().translate(ZEROS))
    return pa.Array.from_buffers(pa.large_string(), len(text), [nulls, offsets, zeroed])


def _read(line: str) -> tuple[str, str | None, str | None]:
    """The kind, the other side if it could be an institution, and the other side if it could be an employer."""
    plain = re.sub(r"['’.]|(?<=\be)-", "", unaccented(line))
    words = re.findall(rf"[^\W_]+|&|\{BREAK}", re.sub(r" - |[*/:;,#]", BREAK, plain))
    text = " ".join(words)
    kind = next((kind for kind in WORDS["kinds"] if _pattern("kinds", kind).search(text)), "other")
    rest = dropwhile(_is_filler, _pattern("kinds").sub(BREAK, text).split())
    name = list(takewhile(lambda word: word != BREAK and word not in WORDS["references"], rest))
    payee = " ".join(name[: len(list(dropwhile(_is_filler, reversed(name))))]).upper()
    if kind in ("purchase", "payment") and not _has_marked_payee(text, payee):
        return kind, None, None
    firm = payee if kind in ("transfer", "other") and _is_firm(payee) else None
    if kind == "other" and not (
        _is_institution(payee) and (_has(payee, "banks") or _has(payee, "investors") or " to " in f" {text}")
    ):
        return kind, None, firm
    return kind, _known_name(payee) or None, firm


def _is_firm(name: str) -> bool:
    words = name.lower().split()
    if not words or _is_institution(name):
        return False
    is_private = words[0] in WORDS["own"] or _has(name, "people") or len(words[0]) == 1 or all(map(_is_generic, words))
    return _has(name, "firms") or not is_private


def _has_marked_payee(text: str, payee: str) -> bool:
    """A top-up by card or a direct debit to an investment firm moves savings. Paying a bill or a loan does not."""
    is_moved = _pattern("kinds", "transfer").search(text) or (_has(payee, "investors") and not _has(payee, "banks"))
    is_debt = re.search(r"\b(loan|mortgage|rent|credit card|pos|purchase)\b", text)
    return bool(is_moved and not is_debt and _is_institution(payee))


def _known_name(payee: str) -> str:
    """An institution's name without what follows it, as in `MONZO BANK J SMITH` or `VANGUARD ISA`."""
    words = payee.split()
    ends = [end for end in range(1, len(words) + 1) if _ends_a_name(" ".join(words[:end]).lower())]
    if not ends or words[ends[-1] : ends[-1] + 1] in (["OF"], ["DE"], ["&"]) or (ends == [1] and _is_generic(words[0])):
        return payee
    brand = words[: ends[0]]
    return " ".join(brand if words[ends[0] :][:1] == ["BANK"] and len(brand) == 1 else words[: ends[-1]])


def _ends_a_name(text: str) -> bool:
    return any(f" {text}".endswith(f" {phrase}") for phrase in (*WORDS["banks"], *WORDS["investors"]))


def _is_generic(word: str) -> bool:
    return word.lower() in WORDS["generic"]


def _is_filler(word: str) -> bool:
    return word == BREAK or word in WORDS["fillers"]


@cache
def _pattern(name: str, kind: str | None = None) -> re.Pattern[str]:
    phrases = WORDS[name][kind] if kind else WORDS[name]
    if isinstance(phrases, dict):
        phrases = [phrase for group in phrases.values() for phrase in group]
    return re.compile(rf"\b(?:{'|'.join(sorted(phrases, key=len, reverse=True))})\b")


def _has(payee: str, name: str) -> bool:
    return bool(_pattern(name).search(payee.lower()))


def _is_institution(payee: str) -> bool:
    words = payee.lower().split()
    if all(word in WORDS["own"] or _is_generic(word) for word in words) or words[0] == "own":
        return False
    ends_so = len(words) > 1 and words[-1] in WORDS["endings"] and not _has(payee, "people")
    return "bank" in words or (
        (ends_so or _has(payee, "banks") or _has(payee, "investors")) and not _has(payee, "shops")
    )


def _role(payee: str, senders: int) -> tuple[PayeeRole, str]:
    if _is_institution(payee):
        return "institution", "named like a bank or an investment firm"
    words = payee.lower().split()
    if words[0] in WORDS["own"] or all(map(_is_generic, words)):
        return "other", "the client's own account"
    if _has(payee, "shops"):
        return "other", "a shop or a biller"
    if _has(payee, "people") or min(map(len, words)) == 1 or senders < FEWEST_SENDERS:
        return "other", "a person, or paid by few clients"
    return "institution", "many clients transfer money to it"


def _decide(sheet: Sheet, rows: pd.DataFrame) -> dict[str, PayeeRole]:
    """What the settings say stands, so a short delivery is read as the build's files were."""
    sent = rows[(rows["amount"] < 0) & rows["kind"].isin(["transfer", "other", "payment", "purchase"])]
    totals = sent.groupby("payee").agg(clients=("client_id", "nunique"), rows=("amount", "size"), sum=("amount", "sum"))
    stated = {name.upper(): role for name, role in sheet.spec.payees.items()}
    found = []
    for name, clients, count, amount in totals.sort_values("sum").itertuples():
        role, why = _role(name, clients)
        if stated.get(name, role) != role:
            role, why = stated[name], "set in workspace.toml"
        found.append(Payee(name=name, role=role, why=why, clients=clients, transfers=count, amount=-amount))
    rivals = [payee for payee in found if payee.role == "institution"]
    others = [payee for payee in found if payee.role == "other" and payee.clients >= FEWEST_SENDERS]
    sheet.report.payees = [*rivals, *others[:LISTED_OTHERS]]
    stated |= {payee.name: payee.role for payee in rivals}
    sheet.spec = sheet.spec.model_copy(update={"payees": stated})
    named: dict[str, PayeeRole] = {n: "institution" for n in rows["payee"].cat.categories if _is_institution(n)}
    return named | stated
