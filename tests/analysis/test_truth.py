"""A few seeds of each study. `benchmarks/analyses_truth.py` runs a hundred."""

import pytest

from tests.analysis import studies


@pytest.mark.parametrize(
    ("study", "seeds"),
    [
        (studies.planted_pocket, 4),
        (studies.planted_rise, 2),
        (studies.planted_mix, 1),
        (studies.null_table, 4),
        (studies.null_repeats, 3),
        (studies.null_history, 2),
        (studies.null_season, 1),
    ],
)
def test_what_is_planted_is_found_and_nothing_else(study, seeds):
    shares = studies.shares(study, range(seeds))
    assert (shares.filter(like="found") == 1).all()
    assert (shares.filter(like="false") == 0).all()


def test_ranges_cover_about_as_often_as_they_say():
    assert studies.shares(studies.ranges, range(30)).min() >= 0.85
