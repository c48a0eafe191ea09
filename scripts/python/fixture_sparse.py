"""Logistic regression with an L1 penalty, from scikit-learn, on more columns than rows."""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from reference import ROOT

CS = [0.01, 0.1, 1, 10]


def make() -> None:
    random = np.random.default_rng(0)
    labels = np.arange(60) % 3 == 0
    shared = random.normal(size=(60, 4)) @ random.normal(size=(4, 80))
    inputs = shared / 2 + random.normal(size=(60, 80)) + labels[:, None] * (np.arange(80) < 8)
    inputs = np.round(np.maximum(inputs, 0) * 8) * (1 + np.arange(80) % 7)
    scaler = StandardScaler().fit(inputs)

    def fit(c: float) -> dict:
        model = LogisticRegression(C=c, l1_ratio=1, solver="saga", tol=1e-12, max_iter=1_000_000, random_state=0)
        weights = model.fit(scaler.transform(inputs), labels).coef_[0] / scaler.scale_
        return {"weights": weights, "bias": model.intercept_[0] - weights @ scaler.mean_}

    facts = {"inputs": inputs.astype(int), "labels": labels, "cs": CS, "fits": [fit(c) for c in CS]}
    text = json.dumps(facts, separators=(",", ":"), default=lambda value: value.tolist())
    (ROOT / "test" / "fixtures" / "expected" / "sparse.json").write_text(text + "\n")
