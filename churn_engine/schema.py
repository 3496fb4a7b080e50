"""What a column is: the words that the reader, the models, the tools and the planner share."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict

Scalar = bool | int | float | str
Domain = Literal["behavioral", "media", "strategic"]
Kind = Literal["number", "flag", "category", "date", "text"]
Role = Literal["id", "month", "label", "input", "sensitive", "name", "manager", "ignored", "score"]
Unit = Literal["money", "rate", "days", "months", "years"]
# What a column means to the engine, whatever the bank calls it. At most one column has each meaning.
Meaning = Literal["balance", "age", "age_group", "gender", "income", "tenure", "region", "risk_profile", "products"]

DOMAINS: tuple[Domain, ...] = get_args(Domain)
SILENCE_NOTE = "the month in which a client had been silent for too long"  # marks a label that clients come back from
SCORE_COLUMNS = (
    "churn_probability",
    "churn_predicted",
    "segment",
    "p_behavioral",
    "p_media",
    "p_strategic",
    "risk_tier",
    "literacy_score",
    "voice_emotion",
    "outflow_probability",
    "predicted_amount",
    "expected_outflow",
    "source_product",
    "destination",
)


class Strict(BaseModel):
    """An immutable value that refuses fields it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class JsonFile(Strict):
    """A value stored in a folder under its `name`. A field with a file of its own gets the folder as context."""

    name: ClassVar[str]

    def save(self, folder: Path) -> None:
        (folder / f"{self.name}.json").write_text(self.model_dump_json(context=folder), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / f"{cls.name}.json").read_bytes(), context=folder)


class Column(Strict):
    """One column of the clients table or of the scores, under its name in the export."""

    name: str
    kind: Kind
    role: Role
    title: str  # plain lower-case words: "number of products"
    domain: Domain | None = None
    meaning: Meaning | None = None
    unit: Unit | None = None
    currency: str = ""  # of money, as it is shown: "€", "CHF"
    yes: tuple[Scalar, ...] = ()  # a flag's values, as spelled, that mean yes; for the label, "left"
    actionable: bool = False  # the bank or the client can change it
    aliases: tuple[str, ...] = ()
    note: str = ""  # why a column is set aside, or what a score means


def score_column(name: str, kind: Kind, note: str, *, title: str = "", **facts: Any) -> Column:
    return Column(name=name, kind=kind, role="score", title=title or name.replace("_", " "), note=note, **facts)
