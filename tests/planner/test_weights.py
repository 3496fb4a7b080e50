"""The shipped weights and the corpus that they come from."""

from assistant.planner.reader import WEIGHTS, facts
from training.corpus import example, lines
from training.export import fingerprint


def test_the_weights_are_as_new_as_the_corpus_and_the_grammar():
    assert facts()["sources"] == fingerprint(), "run `python -m training`"


def test_every_example_is_grammatical():
    assert sum(1 for line in lines() if example(line).plan) == facts()["examples"]


def test_the_weights_fit_their_limit():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 30e6
