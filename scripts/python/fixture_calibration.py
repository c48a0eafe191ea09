"""Thresholds and percentiles as NumPy gives them, and a flag rate's interval as SciPy does."""

import json

import numpy as np
from scipy import stats

from fixture_tools import FIXTURES


def case(random: np.random.Generator, count: int, fpr: float) -> dict:
    scores = random.gumbel(size=count).round(5)
    kept = np.quantile(scores, 1 - fpr, method="inverted_cdf")
    threshold = (kept + scores[scores > kept].min()) / 2
    flagged = int((scores > threshold).sum())
    percentiles = [0.5, 10, 50, 90, 99, 99.5, 99.95]
    return dict(
        scores=scores.tolist(), fpr=fpr, threshold=threshold, rate=flagged / count,
        interval=stats.binomtest(flagged, count).proportion_ci(method="wilson"),
        percentiles=percentiles, at=np.percentile(scores, percentiles).tolist(),
    )


def make() -> None:
    random = np.random.default_rng(0)
    cases = [case(random, count, fpr) for count, fpr in [(60, 0.05), (350, 0.01), (3000, 0.001)]]
    (FIXTURES / "expected" / "calibration.json").write_text(json.dumps(cases) + "\n")
