"""The `[voice]` section of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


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
