"""What was written for release 0.1.0, or stored by it. The expected values are what it gave."""

import base64
import hashlib
import os
import pickle
import re
import subprocess
from pathlib import Path

import pytest

import cumatrix

MANUAL = Path(__file__).with_name("manual-0.1.0.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)


def run_python(blocks):
    names = {}
    for block in blocks:
        exec(block, names)
    return names


def test_the_python_examples_give_the_same_values():
    readme, *page, _ = examples("python")
    assert run_python([readme])["x"][0, :2].tolist() == [2.310035467147827, 8.331986427307129]
    names = run_python(page)
    assert names["x"][0, :2].tolist() == [2.310035467147827, 0.3969689607620239]
    assert names["counts"].tolist() == [[1, 9, 10, 3], [0, 7, 0, 5], [1, 3, 2, 6]]
    assert names["rng"].position == 0x407
    assert names["workers"][3].state == "cumatrix1-b035fa6d831573b4-fc45763c-0000000000000000"


def test_the_pytorch_example_fills_the_matrix_in_place():
    if not pytest.importorskip("torch").cuda.is_available() or not cumatrix.gpu_count():
        pytest.skip("no GPU")
    largest = abs(run_python(examples("python"))["m"].numpy()).max(axis=0)
    assert largest[:10].max() <= 1 < largest[10:].min()


def test_the_commands_give_the_same_files_and_numbers(tmp_path):
    path = f"{Path(os.environ['CUMATRIX_BIN']).resolve()}:{os.environ['PATH']}"
    shell = ["bash", "-eo", "pipefail", "-c", "".join(examples("sh"))]
    printed = subprocess.check_output(shell, cwd=tmp_path, env=os.environ | {"PATH": path})
    for line in [
        b"mean     3.61916514237722",
        b" [ 6 6 4 5 2 2 3 3 8 5 ]",
        b"0.19937234,0.037993774,0.7626339",
        b" e3e80670 e50a0ebc 95f222c0 b615aa27",
        b"  3.036399 1.3010269 1.8763542 2.7643092 ]",
    ]:
        assert line in printed.splitlines()
    for name, digest in [
        ("x.npy", "b720f529f75ab05b"),
        ("x.csv", "904c6ee732f53729"),
        ("feats.ark", "bc7dcccf98563669"),
        ("utt1.npy", "b720f529f75ab05b"),
    ]:
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest().startswith(digest)


# A generator that had spawned two children, and the values that it drew next.
STATE = "cumatrix1-fffffffffffffffe-fffffffd-0000010000000005"
NEXT_GAMMAS = [0.43109091180606746, 1.493674433585227]
PICKLE_IN_PROTOCOL_0 = (
    "Y2N1bWF0cml4Ll9nZW5lcmF0b3IKR2VuZXJhdG9yCnAwCihJMAp0cDEKUnAyCihWY3VtYXRyaXgxLWZmZmZmZmZm"
    "ZmZmZmZmZmUtZmZmZmZmZmQtMDAwMDAxMDAwMDAwMDAwNQpwMwpJLTEKSTIKdHA0CmIu"
)
PICKLE_IN_PROTOCOL_4 = (
    "gASVbAAAAAAAAACME2N1bWF0cml4Ll9nZW5lcmF0b3KUjAlHZW5lcmF0b3KUk5RLAIWUUpSMNGN1bWF0cml4MS1m"
    "ZmZmZmZmZmZmZmZmZmZlLWZmZmZmZmZkLTAwMDAwMTAwMDAwMDAwMDWUSv////9LAoeUYi4="
)
PICKLED_ON_GPU_1 = (
    "gASVaQAAAAAAAACME2N1bWF0cml4Ll9nZW5lcmF0b3KUjAlHZW5lcmF0b3KUk5RLAIWUUpSMNGN1bWF0cml4MS0w"
    "MDAwMDAwMDAwMDAwMDAxLTAwMDAwMDAwLTAwMDAwMDAwMDAwMDAwMDCUSwFLAIeUYi4="
)
PICKLED_MATRIX = (
    "gASVvwAAAAAAAACMEGN1bWF0cml4Ll9tYXRyaXiUjAZNYXRyaXiUk5SMFm51bXB5Ll9jb3JlLm11bHRpYXJyYXmU"
    "jAxfcmVjb25zdHJ1Y3SUk5SMBW51bXB5lIwHbmRhcnJheZSTlEsAhZRDAWKUh5RSlChLAUsBSwOGlGgGjAVkdHlw"
    "ZZSTlIwCZjSUiYiHlFKUKEsDjAE8lE5OTkr/////Sv////9LAHSUYolDDAAAAAAAAIA/AAAAQJR0lGKMA2NwdZSG"
    "lFKULg=="
)
PICKLED_MOMENTS = (
    "gASVSwAAAAAAAACMEGN1bWF0cml4Ll9tYXRyaXiUjAdNb21lbnRzlJOUKEsDRz/wAAAAAAAARz/qIL1wDCw+RwAA"
    "AAAAAAAAR0AAAAAAAAAAdJSBlC4="
)


def unpickled(text):
    return pickle.loads(base64.b64decode(text))


def test_a_state_goes_on_with_the_same_values():
    rng = cumatrix.Generator()
    rng.state = STATE
    assert rng.state == STATE
    assert rng.gamma(2.0, size=2).tolist() == NEXT_GAMMAS


@pytest.mark.parametrize("text", [PICKLE_IN_PROTOCOL_0, PICKLE_IN_PROTOCOL_4], ids=[0, 4])
def test_a_pickled_generator_goes_on_with_the_same_values_and_children(text):
    rng = unpickled(text)
    assert rng.gamma(2.0, size=2).tolist() == NEXT_GAMMAS
    assert rng.spawn(1)[0].state == "cumatrix1-8a36dd8acaa8aba4-6aceae3e-0000000000000000"


def test_a_pickled_generator_keeps_its_device():
    rng = unpickled(PICKLED_ON_GPU_1)
    assert (rng.seed, rng.position, rng.device) == (1, 0, "cuda:1")


def test_a_pickled_matrix_and_its_moments_load():
    pytest.importorskip("numpy._core", reason="NumPy 2 pickled its elements")
    matrix, moments = unpickled(PICKLED_MATRIX), unpickled(PICKLED_MOMENTS)
    assert (matrix.numpy().tolist(), matrix.dtype, matrix.device) == ([[0, 1, 2]], "float32", "cpu")
    assert (moments.count, moments.stddev, moments.max) == (3, 0.816496580927726, 2)
