"""Do the analyses find what was planted, and nothing else? Run from the repository's root.

python -m benchmarks.analyses_truth [--seeds 100] [--first 1000] [STUDY ...]
"""

import argparse

from tests.analysis.studies import STUDIES, shares

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=", ".join(study.__name__ for study in STUDIES))
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=1000, help="the first seed; the tests use those from 0")
    given = parser.parse_args()
    for study in STUDIES:
        if study.__name__ in given.studies or not given.studies:
            for question, share in shares(study, range(given.first, given.first + given.seeds)).items():
                print(f"{question:<45}{share:6.1%}", flush=True)
