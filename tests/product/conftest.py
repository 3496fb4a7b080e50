import pytest

from tests.hosted.scripted import running_model

model = pytest.fixture(running_model, name="model")
bystander = pytest.fixture(running_model, name="bystander")
