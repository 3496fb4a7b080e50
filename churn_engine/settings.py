"""The contents of `workspace.toml`: a class for each section."""

import datetime
import hashlib
from typing import Literal, Self

from pydantic import Field, model_validator

from churn_engine.schema import Domain, Kind, Meaning, Role, Scalar, Strict, Unit

PayeeRole = Literal["institution", "other"]
Definition = Literal["closing date", "accounts", "silence"]
Product = Literal["chequing", "savings", "mutual_funds", "wealth_management", "gic", "other"]

SIMULATION_FILE = "SIMULATED.json"  # among a simulated bank's tables; it holds their `Simulation`
URL = r"^https?://[^\s/@?#]+(/[^\s?#]*)?$"


class TableSettings(Strict):
    file: str | None = Field(
        None, description="The table's file, inside the folder given or as an absolute path. Its date may differ."
    )
    sheet: str | None = Field(None, description="The sheet to read, in a workbook with several.")
    url: str | None = Field(None, description="A SQLAlchemy URL without the password, to read from a database.")
    query: str | None = Field(None, description="The SELECT statement that gives the table.")
    password_variable: str | None = Field(None, description="The environment variable with the database password.")
    encoding: str | None = Field(None, description="A text file's encoding, such as `cp1250`. Unset: detected.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark. Unset: told from the values.")
    date_format: str | None = Field(None, description="How dates are written, such as `%d/%m/%Y` or `%y%m%d`.")
    usual_decimal: Literal[".", ","] | None = Field(
        None, description="Set by a build: the mark it saw, for `score` and `refresh` files whose values cannot tell."
    )
    usual_day_first: bool | None = Field(None, description="Set by a build: likewise, whether the day came first.")
    columns: dict[str, str] = Field(
        {}, description='The source\'s name for a column of ours: `client_id = "acct"`. `""` says that it has none.'
    )
    codes: dict[str, dict[str, str]] = Field(
        {}, description='For a column, its codes and what to read them as: `kind = { TRF = "transfer" }`.'
    )
    keep: dict[str, tuple[str, ...]] = Field(
        {}, description='Read only the rows with these values: `type = ["OWNER"]`.'
    )
    outgoing: dict[str, tuple[str, ...]] = Field(
        {}, description='Where amounts have no sign, the values that mark money going out: `type = ["DEBIT"]`.'
    )
    payees: dict[str, PayeeRole] = Field(
        {}, description='Names in descriptions, each an `"institution"` or `"other"`. A build adds those that it finds.'
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.url is None) != (self.query is None) or (self.url and self.file):
            raise ValueError("give either file, or both url and query")
        return self


class ColumnSettings(Strict):
    role: Role | None = Field(None, description="What the column is for. Only `input` columns reach the models.")
    kind: Kind | None = Field(None, description="How its values are read.")
    title: str | None = Field(None, description="Its name in answers, in plain lower-case words.")
    domain: Domain | None = Field(None, description="The agent that reads this input.")
    meaning: Meaning | None = Field(None, description="What it is to the engine. One column has each meaning.")
    unit: Unit | None = Field(None, description="How its figures are shown. A `rate` is a fraction.")
    yes: tuple[Scalar, ...] = Field(
        (), description="A flag's values that mean yes; for the label, that the client left."
    )
    actionable: bool | None = Field(None, description="Whether the bank or the client can change it.")
    aliases: tuple[str, ...] = Field((), description="Other words for this column in questions.")
    date_format: str | None = Field(None, description="How this column's dates are written, if unlike its table's.")
    proposal: str | None = Field(
        None, description="A checksum of the entry as proposed. While it matches, each build decides the entry anew."
    )

    @property
    def checksum(self) -> str:
        content = self.model_dump_json(exclude={"proposal"}, exclude_defaults=True)
        return hashlib.sha256(content.encode()).hexdigest()[:8]

    @property
    def edited(self) -> bool:
        return self.proposal != self.checksum


class ExtractSettings(Strict):
    inactive_months: int | None = Field(
        None, ge=1, description="A client has left after this many months without activity. It is also the horizon."
    )
    left_by: Literal["closing date", "accounts"] | None = Field(
        None, description="What says who left, where the clients' closing date and their accounts disagree."
    )
    closing_column: str | None = Field(None, description="The clients table's closing date. Unset: found by name.")
    history_months: int = Field(60, ge=2, description="The most months of history that are built from an extract.")
    derived_by: Definition | None = Field(None, description="Set by a build: the definition, which `refresh` follows.")
    first_month: datetime.date | None = Field(None, description="Set by a build: where the derived history starts.")


class Simulation(Strict):
    clients: int = Field(3000, ge=1, description="How many clients the simulated bank has had, leavers included.")
    months: int = Field(24, ge=1, description="How many months it covers.")
    seed: int = Field(0, ge=0, description="The seed that it was drawn from.")


class TriadSettings(Strict):
    form: Literal["boosted", "paper"] = Field(
        "boosted", description="Boosted agents fused in log-odds, or the paper's three simple agents and soft vote."
    )
    horizon_months: int = Field(6, ge=1, description="With monthly data, churn means leaving within this many months.")
    segments: int = Field(4, ge=1, le=20, description="The most client segments; each has its own agent weights.")
    use_age: bool = Field(True, description="Whether age is an input of the churn model and of its segments.")


class CascadeSettings(Strict):
    horizon_days: int = Field(90, ge=1, description="How far ahead an outflow counts.")
    own_bank: tuple[str, ...] = Field((), description="Names of this bank, which are no outside destination.")
    institutions: dict[str, str] = Field(
        {}, description='Other names of one institution, beyond case, punctuation and legal form: "NB" = "Northbridge".'
    )
    products: dict[str, Product] = Field(
        {}, description='The group of a product whose name does not show it: "Premier Plus" = "savings".'
    )
    search_trials: int = Field(
        0, ge=0, description="Trials of random search for the outflow classifier. The paper uses 40; 0 skips it."
    )


class TierSettings(Strict):
    churn_source: Literal["triad", "crm"] = Field(
        "triad", description="The model behind the churn probability: TRIAD, or the ensemble of CRM networks."
    )
    hybrid_fusion: bool = Field(True, description="Literacy and voice are also inputs of the churn model.")
    literacy_threshold: float | None = Field(
        None, ge=0, le=1, description="Literacy under this is low. Unset: the surveyed clients' lower tercile."
    )
    call_days: int = Field(90, ge=1, description="How long a call counts.")


class VoiceSettings(Strict):
    weights: str = Field(
        "timm/vgg16.tv_in1k", description="VGG16: a Hugging Face model name, or a folder with its model.safetensors."
    )
    channel: int | None = Field(
        None, ge=1, description="The client's channel (1 is left), for recordings with a side on each channel."
    )
    cache_days: int = Field(
        90, ge=0, description="A recording's cached features are deleted after this many days unused. 0: no cache."
    )


class AssistantSettings(Strict):
    model: str | None = Field(None, description="A hosted model, or an Azure deployment. Unset: the embedded planner.")
    base_url: str = Field(
        "https://api.openai.com/v1", pattern=URL, description="The model's server, or the Azure endpoint."
    )
    azure_api_version: str | None = Field(None, description="Set this for Azure's dated API, not for its v1 route.")
    responses_api: bool | None = Field(
        None, description="Use the Responses API, not Chat Completions. Unset: at OpenAI and on Azure's v1 route."
    )
    api_key_variable: str | None = Field(
        None,
        description="The environment variable with the key. Unset: OPENAI_API_KEY for OpenAI's own server, "
        "AZURE_OPENAI_API_KEY for Azure's, and CHURN_ASSISTANT_API_KEY for any other.",
    )
    proxy: str | None = Field(None, pattern=URL, description="An HTTP proxy for the model. HTTPS_PROXY is not read.")
    max_rows: int = Field(100, ge=0, description="The most table rows that a turn, or an MCP call, sends to a model.")
    timeout_seconds: float = Field(60, gt=0, description="The time a hosted model has for a whole turn.")
    embedding_model: str | None = Field(
        None, description="A Hugging Face model name, or a folder. Unset: the one in the package."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_retired(cls, given: object) -> object:
        """A run's manifest, which is never rewritten, may hold a setting that is gone."""
        return {key: given[key] for key in given if key != "reranking_model"} if isinstance(given, dict) else given


class Settings(Strict):
    seed: int = Field(0, ge=0, description="The same input and seed give the same scores.")
    training_rows: int | None = Field(
        None,
        ge=1000,
        description="With more rows, `build` trains on a sample of clients that has about this many. "
        "Unset: a million rows, or 250,000 client-months.",
    )
    simulation: Simulation | None = Field(
        None, description="Set by a build of the simulated bank, to label its output."
    )
    tables: dict[str, TableSettings] = {}
    columns: dict[str, ColumnSettings] = {}
    extract: ExtractSettings = ExtractSettings()
    triad: TriadSettings = TriadSettings()
    cascade: CascadeSettings = CascadeSettings()
    tiers: TierSettings = TierSettings()
    voice: VoiceSettings = VoiceSettings()
    assistant: AssistantSettings = AssistantSettings()

    @property
    def id_header(self) -> str | None:
        return next((name for name, entry in self.columns.items() if entry.role == "id"), None)

    def changed(self, section: str, **values: object) -> Self:
        """The same settings with these values in one section."""
        return self.model_copy(update={section: getattr(self, section).model_copy(update=values)})

    def most_training_rows(self, *, has_history: bool) -> int:
        """A client-month has hundreds of features, where a row of a plain table has a few dozen."""
        return self.training_rows or (250_000 if has_history else 1_000_000)
