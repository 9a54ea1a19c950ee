"""Checks an installed package, with NumPy alone. The wheel stage of .ci/run runs it."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import cumatrix

DIGEST = "fa78aa92aaa461587910feeff2af5e0a"  # as in every release


def digest_of_fills():
    rng, digest, size = cumatrix.Generator(1), hashlib.sha256(), 1 << 20
    for values in (
        rng.random(size),
        rng.normal(size=size, dtype="float32"),
        rng.gamma(2.5, size=size),
        rng.poisson(5.5, size=size),
    ):
        digest.update(values.tobytes())
    return digest.hexdigest()[:32]


def check_product():
    covariance = 0.5 + np.eye(40)
    x = cumatrix.Generator(2).multivariate_normal(np.zeros(40), covariance, size=20000)
    normals = cumatrix.Generator(2).standard_normal(x.shape)
    np.testing.assert_allclose(x, normals @ np.linalg.cholesky(covariance).T, atol=1e-12)


def check_threads():
    before = len(os.listdir("/proc/self/task"))
    cumatrix.set_threads(4)
    assert digest_of_fills() == DIGEST
    assert len(os.listdir("/proc/self/task")) >= before + 3
    with ThreadPoolExecutor(3) as pool:
        for result in [pool.submit(check_product) for _ in range(6)]:
            result.result()


if __name__ == "__main__":
    cumatrix.set_threads(1)
    assert digest_of_fills() == DIGEST
    check_product()
    check_threads()
    print(f"{cumatrix.__path__[0]} works with NumPy {np.__version__}")
