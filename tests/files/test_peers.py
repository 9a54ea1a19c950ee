"""Files against NumPy and kaldiio, by way of `cumatrix copy`."""

import io
import os
import subprocess
from pathlib import Path

import kaldiio
import numpy as np
import pytest

COMMAND = Path(os.environ["CUMATRIX_BIN"]).resolve() / "cumatrix"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy(*arguments, stdin=None):
    command = [COMMAND, "copy", *arguments]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def read(path, *options, stdin=None):
    return np.load(io.BytesIO(copy(path, "-", "--format", "npy", *options, stdin=stdin)))


def sample(shape, dtype="f4"):
    return np.random.default_rng(1).normal(50, 10, shape).astype(dtype)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4"])
@pytest.mark.parametrize("shape", [(3, 4), (5,), (0, 3), (0,), (1, 1), (700, 301)])
def test_npy_is_written_as_numpy_writes_it(dtype, shape):
    np.save("x.npy", sample(shape, dtype))
    copy("x.npy", "y.npy")
    assert Path("y.npy").read_bytes() == Path("x.npy").read_bytes()


@pytest.mark.parametrize(
    "dtype", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
)
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("order", "CF")
def test_every_npy_layout_is_read(dtype, byte_order, order):
    x = np.asarray(sample((70, 301), byte_order + dtype), order=order)
    np.save("x.npy", x)
    np.testing.assert_array_equal(read("x.npy"), x)
    piped = read("-", "--type", "double", stdin=Path("x.npy").read_bytes())
    assert_same(piped, x.astype("f8"))


def test_every_half_is_read():
    x = np.arange(2**16, dtype="u2").view("f2")
    np.save("x.npy", x)
    assert_same(read("x.npy"), x.astype("f4"))


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_npy_versions_are_read(version):
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, sample((2, 3)), version)
    assert_same(read("x.npy"), sample((2, 3)))


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (np.zeros(2, "c8"), "the dtype is '<c8'"),
        (np.array([{}]), "the dtype is '|O'"),
        (np.zeros(2, "f4,f4"), "plain array"),
        (np.array([2**53 + 1]), "too large for a double"),
    ],
)
def test_other_arrays_are_refused(x, cause, capfd):
    np.save("x.npy", x)
    with pytest.raises(subprocess.CalledProcessError):
        read("x.npy")
    assert cause in capfd.readouterr().err


@pytest.mark.parametrize("options", [{}, {"delimiter": ",", "newline": "\r\n", "header": "a,b"}])
def test_savetxt_is_read(options):
    x = sample((900, 7), "f8")
    np.savetxt("x.txt", x, **options)
    assert_same(read("x.txt"), x)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_loadtxt_reads_our_rows(dtype):
    x = sample((900, 7), dtype)
    x[0, :3] = np.inf, -np.inf, np.nan
    np.save("x.npy", x)
    copy("x.npy", "x.tsv")
    assert_same(np.loadtxt("x.tsv", dtype), x)


def test_text_larger_than_the_memory_spool_is_read():
    x = np.arange(9, dtype="f8")
    text = b"0 1 2 3 4 5 6 7 8\n" * 1_000_000
    assert_same(read("-", stdin=text), np.tile(x, (1_000_000, 1)))


ENTRIES = {"m": sample((40, 13)), "d": sample((2, 3), "f8"), "v": sample(5), "i": sample(4, "i4")}


def test_archives_have_kaldiios_bytes():
    kaldiio.save_ark("x.ark", ENTRIES, scp="x.scp")
    assert copy("x.ark", "ark:-") == Path("x.ark").read_bytes()
    assert copy("x.scp", "ark:-") == Path("x.ark").read_bytes()
    theirs = Path("x.ark").read_bytes(), Path("x.scp").read_bytes()
    copy("x.scp", "ark,scp:x.ark,y.scp")
    assert (Path("x.ark").read_bytes(), Path("y.scp").read_bytes()) == theirs
    for key, x in ENTRIES.items():
        assert_same(read("x.ark", "--key", key), x)


def test_text_archives_go_both_ways():
    entries = {key: ENTRIES[key] for key in "mv"}
    kaldiio.save_ark("x.txt", entries, text=True)
    copy("x.txt", "y.txt", "--type", "float")
    assert [key for key, _ in kaldiio.load_ark("y.txt")] == list(entries)
    for key, x in kaldiio.load_ark("y.txt"):
        assert_same(x, entries[key])


@pytest.mark.parametrize("method", range(1, 8))
def test_compressed_matrices_match_kaldiio(method):
    x = sample((700, 23)) / (100 if method == 7 else 1)
    kaldiio.save_ark("x.ark", {"a": x}, compression_method=method)
    ours = read("x.ark")
    # kaldiio rounds in another order than Kaldi, whose order we follow.
    np.testing.assert_allclose(ours, kaldiio.load_mat("x.ark:2"), rtol=1e-6, atol=1e-5)
    assert_same(read("x.ark:2[30:600,4:21]"), ours[30:601, 4:22])
