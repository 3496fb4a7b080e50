"""The contents of `workspace.toml`."""

from pydantic import Field

from churn_engine.cascade.settings import CascadeSettings
from churn_engine.data.extract.settings import ExtractSettings
from churn_engine.data.settings import ColumnSettings, TableSettings
from churn_engine.data.simulator.settings import Simulation
from churn_engine.schema import Strict
from churn_engine.tiers.settings import TierSettings
from churn_engine.tiers.voice.settings import VoiceSettings
from churn_engine.triad.settings import TriadSettings

URL = r"^https?://[^\s/@?#]+(/[^\s?#]*)?$"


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
    embedding_model: str = Field("Xenova/all-MiniLM-L6-v2", description="A Hugging Face model name, or a folder.")
    reranking_model: str = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2", description="A BERT cross-encoder's Hugging Face name, or a folder."
    )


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

    def most_training_rows(self, *, has_history: bool) -> int:
        """A client-month has hundreds of features, where a row of a plain table has a few dozen."""
        return self.training_rows or (250_000 if has_history else 1_000_000)
