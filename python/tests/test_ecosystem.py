"""Libraries that are written against the Array API standard take Keel's arrays."""

import numpy as np
import pytest
import scipy.signal
import scipy.sparse
import scipy.special
import sklearn
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import keel

RNG = np.random.default_rng(0)
DATA = RNG.normal(size=(200, 6)) @ RNG.normal(size=(6, 6))


def check(result, expected):
    assert isinstance(result, keel.Array)
    tolerance = 1e4 * np.finfo(expected.dtype).eps
    assert_allclose(np.asarray(result), expected, tolerance, tolerance, strict=True)


@pytest.fixture(params=[np.float32, np.float64])
def data(request):
    return DATA.astype(request.param)


@pytest.mark.parametrize("options", [{}, {"axis": 1}, {"axis": (0, 1), "keepdims": True}])
def test_logsumexp(data, options):
    data = data * 100
    data[0, 0] = -np.inf
    result = scipy.special.logsumexp(keel.asarray(data), **options)
    check(result, scipy.special.logsumexp(data, **options))


def test_logsumexp_with_weights_and_signs(data):
    x = keel.asarray(data)
    results = scipy.special.logsumexp(x, axis=0, b=x[::-1], return_sign=True)
    expected = scipy.special.logsumexp(data, axis=0, b=data[::-1], return_sign=True)
    for pair in zip(results, expected, strict=True):
        check(*pair)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("factor", [1, 1 + 2j])
def test_fftconvolve(data, mode, factor):
    signal, kernel = data * factor, data[:7, :3]
    result = scipy.signal.fftconvolve(keel.asarray(signal), keel.asarray(kernel), mode)
    check(result, scipy.signal.fftconvolve(signal, kernel, mode))


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "randomized"])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca(data, solver, whiten):
    options = {"svd_solver": solver, "whiten": whiten, "power_iteration_normalizer": "QR"}
    expected = PCA(3, random_state=0, **options).fit(data)
    scores = expected.transform(data)
    with sklearn.config_context(array_api_dispatch=True):
        x = keel.asarray(data)
        model = PCA(3, random_state=0, **options)
        check(model.fit_transform(x), scores)
        check(model.components_, expected.components_)
        check(model.explained_variance_ratio_, expected.explained_variance_ratio_)
        restored = model.inverse_transform(model.transform(x))
    check(restored, expected.inverse_transform(scores))
    assert x.tolist() == data.tolist()


def test_a_sparse_matrix_multiplies_but_does_not_convert():
    sparse = scipy.sparse.diags([2.0, 3.0]).tocsr()
    assert_allclose(keel.ones((2, 2)) @ sparse, [[2, 3], [2, 3]])
    with pytest.raises(TypeError, match="toarray"):
        keel.asarray(sparse)
