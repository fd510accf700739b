import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mifs.fitting.regression import logistic_chances, make_orthonormal, residual, tamed


def test_a_residual_agrees_with_least_squares_whatever_the_columns_repeat():
    a, b, target = np.random.default_rng(0).standard_normal((3, 200))
    columns = np.array([a, 1e6 * b, a - b, 0 * a])

    basis = make_orthonormal(columns.copy())

    assert basis @ basis.T == pytest.approx(np.eye(2))
    expected = target - columns[:2].T @ np.linalg.lstsq(columns[:2].T, target)[0]
    assert residual(target, columns) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_chances_agree_with_scikit_learn_also_where_classes_nearly_part(seed):
    x, noise = np.random.default_rng(seed).standard_normal((2, 2500))
    columns, flags = np.array([x, x**2, np.maximum(x - 1, 0)]), x + noise < 1.5
    basis = make_orthonormal(columns - columns.mean(axis=1, keepdims=True))

    model = LogisticRegression(C=100, tol=1e-8, max_iter=999).fit(50 * basis.T, flags)

    expected = model.predict_proba(50 * basis.T)[:, 1]
    chances = logistic_chances(flags.astype(np.float32), basis.astype(np.float32))
    assert chances == pytest.approx(expected, abs=0.02)


def test_tamed_values_keep_their_order_and_lose_their_outliers():
    values = np.append(np.arange(-20.0, 21), [1e308, np.inf, -np.inf])

    found = tamed(values)

    assert np.diff(found[:41]) == pytest.approx([found[1] - found[0]] * 40)
    assert found[41:].tolist() == [20, 20, -20]
