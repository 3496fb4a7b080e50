"""The `[voice]` section of the settings."""

from pydantic import Field

from churn_engine.schema import Strict


class VoiceSettings(Strict):
    weights: str = Field("timm/vgg16.tv_in1k", description="A Hugging Face model name, or a folder.")
