"""Every message that the cloud estimators and their data sets can give."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

import workbench as wb
from workbench import datasets
from workbench.cloud import Cloud, components_against_c

X = datasets.make_cloud("mixed", 600).points
TABLE = cdist(X[:30], X[:30])


def precomputed(table):
    return wb.AdaptiveGraph(metric="precomputed").fit(table)


MESSAGES = {
    "metric must be 'euclidean' or 'precomputed', not 'cosine'": lambda: Cloud(X, "cosine"),
    "All 5 rows are the same point": lambda: wb.AdaptiveGraph().fit(np.ones((5, 3))),
    "degrees are not lengths": lambda: wb.Geodesics().fit(pd.DataFrame(X, columns=["Lon", "Lat", "mag"])),
    "Column 'time' holds datetime": lambda: Cloud(pd.DataFrame(X).assign(time=pd.Timestamp("2015-01-01"))),
    "minimum of 2": lambda: wb.AdaptiveGraph().fit(X[:1]),
    "contains NaN": lambda: wb.LocalDimension().fit(np.vstack([X, [np.nan, 0, 0]])),
    "c must be a finite number, 1 or more, not 0.5": lambda: wb.AdaptiveGraph(0.5).fit(X),
    "c must be a finite number, 1 or more, not inf": lambda: wb.Geodesics("graph", c=np.inf).fit(X),
    "c must be a finite number, 1 or more, not 0.0": lambda: components_against_c(X, [0, 2]),
    "k must be a whole number, 1 or more, not 1.5": lambda: wb.AdaptiveGraph(2, k=1.5).fit(X),
    "n_neighbors must be a whole number, 1 or more": lambda: wb.AdaptiveGraph(n_neighbors=0).fit(X),
    "n_neighbors must be a whole number, 2 or more": lambda: wb.LocalDimension(n_neighbors=1).fit(X),
    "method must be 'auto' or 'minmax', not 'pca'": lambda: wb.LocalDimension("pca").fit(X),
    "method must be 'auto' or 'graph', not 'heat'": lambda: wb.Geodesics("heat").fit(X),
    "threshold must lie between 0 and 1": lambda: wb.LocalDimension(threshold=1).fit(X),
    "dimension 4 does not fit in 3 columns": lambda: wb.LocalDimension().fit(X).tangents(4),
    "is square, but this one has shape": lambda: precomputed(X),
    "no distance can be -1": lambda: precomputed(TABLE - 1),
    "is on the diagonal, yet not zero": lambda: precomputed(np.exp(-TABLE)),
    "differs from its mirror image": lambda: precomputed(np.triu(TABLE)),
    "This needs coordinates": lambda: wb.LocalDimension(metric="precomputed").fit(TABLE**2).tangents(),
    "There is no row 600": lambda: wb.Geodesics().fit(X).distances([0, 600]),
    "For a mask, pass np.flatnonzero": lambda: wb.Geodesics().fit(X).nearest(X[:, 0] > 0),
    "one or more whole row numbers": lambda: wb.Geodesics().fit(X).distances([]),
    "No path joins rows 0 and 599": lambda: wb.Geodesics().fit(X).path(0, 599),
    "n_landmarks must be a whole number, 3 or more": lambda: wb.Geodesics().fit(X).embed(2, 2),
    "There is no cloud named 'cube'": lambda: datasets.make_cloud("cube"),
    "neither may be negative": lambda: datasets.make_cloud(noise=-1),
    "needs 3 columns, so ambient cannot be 2": lambda: datasets.make_cloud(ambient=2),
    "There is no shape named 'cube'": lambda: datasets.tight_sample("cube"),
    "A spheroid needs": lambda: datasets.Spheroid(2, length=0.5),
    "epsilon must lie between 0 and 0.5": lambda: datasets.tight_sample(epsilon=0.7),
    "Use a larger epsilon": lambda: datasets.tight_sample("3-sphere", 0.001),
    "spacing must lie between": lambda: datasets.lattice_sample(0),
    "not two or more points on": lambda: datasets.measure_sample(X, "sphere"),
    "The theorems need": lambda: datasets.c_range(1, 0.1),
}


@pytest.mark.parametrize("message", MESSAGES)
def test_bad_input_is_named(message):
    with pytest.raises(ValueError, match=message):
        MESSAGES[message]()


def test_an_unfitted_estimator_says_so():
    for use in (
        wb.Geodesics().distances,
        wb.LocalDimension().tangents,
        lambda: wb.AdaptiveGraph().neighbors(0),
    ):
        with pytest.raises(NotFittedError):
            use()


@pytest.fixture
def free_memory(monkeypatch):
    return lambda size: monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=size))


def test_what_cannot_fit_is_refused_with_its_size_and_a_remedy(free_memory):
    free_memory(1e9)
    cloud = Cloud(datasets.make_cloud("sphere", 100_000).points)
    with pytest.raises(ValueError, match=r"100,000 × 100,000 distances would need 80.0 GB.*nearest\(\)"):
        wb.Geodesics("graph").fit(cloud).distances()
    with pytest.raises(ValueError, match=r"With c=500 the graph is dense.* GB.*smaller c"):
        wb.AdaptiveGraph(500).fit(cloud)
    with pytest.raises(ValueError, match=r"5,000 neighbours of 100,000 points would need 6.0 GB"):
        cloud.neighbors(5000)


def test_tangents_and_edges_that_cannot_fit_are_refused(free_memory):
    wide = wb.LocalDimension().fit(datasets.make_cloud("sphere", 1000, ambient=200).points)
    free_memory(1e6)
    with pytest.raises(ValueError, match=r"Tangents of shape \(1000, 2, 200\)"):
        wide.tangents()
    with pytest.raises(ValueError, match=r"Straightening .* edges in 2 dimensions"):
        wb.Geodesics().fit(datasets.make_cloud("sphere", 1200).points)


def test_degrees_are_recognised_under_the_spellings_that_the_reader_knows():
    table = pd.DataFrame({"decimalLongitude": [170, 175, -178], "Lat (°N)": [52, 53, 52]})
    with pytest.raises(ValueError, match="degrees are not lengths"):
        wb.AdaptiveGraph().fit(table)
