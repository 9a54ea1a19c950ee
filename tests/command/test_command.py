"""The conventions of the `cumatrix` command, and its stats, copy and info."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = str(Path(os.environ["CUMATRIX_BIN"]).resolve() / "cumatrix")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CUMATRIX_GPU", raising=False)


def start(line, **streams):
    return subprocess.Popen([COMMAND, *line.split()], **streams)


def run(line, stdin=b""):
    return subprocess.run([COMMAND, *line.split()], input=stdin, capture_output=True, check=False)


def output(line, stdin=b""):
    result = run(line, stdin)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode("latin-1")


def test_help_and_version():
    assert re.fullmatch(r"cumatrix \d+\.\d+\.\d+\n", output("--version"))
    for command in ["", "rand", "stats", "copy", "info"]:
        assert output(f"{command} --help").startswith(f"Usage: cumatrix {command}")
        assert output(f"help {command}") == output(f"{command} --help")


def test_devices_have_pythons_names_too():
    assert output("rand uniform --device cpu") == output("rand uniform --device no")
    for name, mode in [("cuda", "yes"), ("cuda:99", "99")]:
        named, plain = (run(f"rand uniform --device {device}") for device in (name, mode))
        assert (named.stdout, named.stderr) == (plain.stdout, plain.stderr)
    assert output("info --device cpu") == output("info --device no")


def test_each_row_of_log_weights_needs_a_finite_entry():
    result = run("rand categorical --log-weights -", b"0 -inf\n-inf -inf\n")
    assert (result.returncode, result.stdout) == (2, b"")
    assert output("rand categorical --log-weights - --format csv", b"0 -inf\n-inf 0\n") == "0\n1\n"


def test_only_the_ending_makes_bits_a_kaldi_file():
    Path("a.material").mkdir()
    for name, size in ("a.material/words", 8), ("words.MAT", 17):
        output(f"rand bits --dim 2 -o {name}")
        assert Path(name).stat().st_size == size


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("", 2, "Usage"),
        ("roll", 2, 'no command "roll"'),
        ("rand", 2, "give a distribution"),
        ("rand lorentz", 2, 'no distribution "lorentz"'),
        ("rand gamma", 2, "gamma needs --shape"),
        ("rand gamma --shape", 2, "--shape needs a value"),
        ("rand gamma --shape 1,5", 2, "not a number"),
        ("rand gamma --shape 1 --mean 2", 2, "no parameter --mean"),
        ("rand dirichlet --alpha 1,2 --cols 3", 2, "--alpha has 2"),
        ("rand categorical --log-weights 1,nan", 2, "holds NaN"),
        ("rand choice --weights [1,2]", 2, "numbers with commas"),
        ("rand uniform --device tpu", 2, '--device is "tpu"'),
        ("rand uniform --rows 1e9 --cols 1e9 -o old.npy", 1, "the whole disk"),
        ("rand uniform --rows -1", 2, "whole number"),
        ("rand uniform --rows 1e18 --cols 10", 2, "more than 2^63"),
        ("rand sobol --engine xoshiro", 2, "no engine"),
        ("rand uniform --engine xorwow", 2, "philox or xoshiro"),
        ("rand uniform --seed 18446744073709551616", 2, "whole number"),
        ("rand uniform --colour red", 2, "no option --colour"),
        ("rand uniform --type int32", 2, "--type is an integer type; it must be float or double"),
        ("rand uniform --format json", 2, "--format"),
        ("rand bits -o old.npy", 2, "give a size"),
        ("rand gamma --shape -1 -o old.npy", 1, "shape"),
        ("rand uniform -o x.json", 1, "does not tell the format"),
        ("stats absent.npy", 1, "cannot open absent.npy"),
        ("stats -", 1, "standard input, line 1: the file holds no numbers"),
        ("copy old.npy old.npy", 1, "holds no numbers"),
        ("stats /dev/zero", 1, "not text"),
        ("copy ark:- ark:old.npy", 1, "holds no entry"),
        ("copy scp:- ark,scp:new.ark,old.npy", 1, "holds no entry"),
        ("copy ark,p:old.npy ark:old.npy", 1, "holds no entry"),
        ("copy a b c", 2, "too many"),
    ],
)
def test_errors_go_to_stderr_and_change_nothing(line, status, cause):
    Path("old.npy").write_text("old")
    result = run(line)
    assert (result.returncode, result.stdout) == (status, b"")
    assert cause in result.stderr.decode()
    assert os.listdir() == ["old.npy"]
    assert Path("old.npy").read_text() == "old"


@pytest.mark.parametrize("line", ["rand uniform", "--version"])
def test_a_full_disk_is_an_error(line, capfd):
    with open("/dev/full", "wb") as full:
        assert start(line, stdout=full).wait() == 1
    assert "No space left" in capfd.readouterr().err


def test_info_says_why_no_gpu_is_in_use():
    text = output("info --device no")
    assert re.search(r"instruction set +(scalar|avx2|avx512|neon)\nthreads +\d+\nhost ", text)
    assert re.search(r"no GPU is in use: \S", text)


def test_types_and_shapes():
    for options, dtype, shape in [
        ("normal --rows 3 --cols 4", "f4", (3, 4)),
        ("student_t --df 3 --dim 1e3 --type double", "f8", (1000,)),
        ("uniform --rows 0 --cols 4", "f4", (0, 4)),
        ("dirichlet --alpha 1,2,3 --rows 2", "f4", (2, 3)),
        ("permutation --dim 5", "i4", (5,)),
        ("permuted --values 1,2,3 --rows 2", "f4", (2, 3)),
        ("multinomial --weights 1,2,3 --trials 7 --rows 2", "i4", (2, 3)),
        ("multivariate-hypergeometric --colors 1,2,3 --nsample 4", "i4", (1, 3)),
        ("sample --count 1e10 --dim 5", "f8", (5,)),
        ("weighted-sample --weights 1,0,3 --dim 2", "i4", (2,)),
        ("poisson --rows 2", "i4", (2, 1)),
        ("poisson --lambda 1e10", "f8", (1, 1)),
    ]:
        output(f"rand {options} -o x.npy")
        x = np.load("x.npy")
        assert (x.dtype, x.shape) == (dtype, shape)


def test_bits_stream_until_the_reader_leaves():
    with start("rand bits", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        words = np.frombuffer(process.stdout.read(4_000_000), "u4")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert list(words[:4]) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]  # Philox of zeros
    assert output("rand bits --skip 999990 --dim 10").encode("latin-1") == words[-10:].tobytes()


@pytest.mark.parametrize("size", ["--rows 1e12", "--cols 1e12"])
def test_memory_is_bounded_whatever_the_size(size):
    with start(f"rand uniform {size} --format npy", stdout=subprocess.PIPE) as process:
        for _ in range(300):
            assert len(process.stdout.read(1 << 20)) == 1 << 20
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.kill()
    assert int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) < 100_000


def test_a_terminal_gets_progress_and_no_binary():
    ours, theirs = pty.openpty()
    assert start("rand bits", stdout=theirs, stderr=subprocess.DEVNULL).wait(60) == 2
    line = "rand gaussian --rows 1e15 --format raw"
    with start(line, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        shown = b""
        while b"left" not in shown and select.select([ours], [], [], 60)[0]:
            shown += os.read(ours, 200)
        process.kill()
    assert re.match(rb"\r\S+ elements, \S+ a second, 0%, \d+ s left", shown)


def parse_stats(text):
    head, _, bars = text.partition("\n\n")
    summary = {name: float(value) for name, value in map(str.split, head.splitlines())}
    return summary, re.findall(r"\[(\S+), (\S+)\) +(\d+)", bars)


@pytest.mark.parametrize(("centre", "spread"), [(0, 1), (1e9, 1), (-3e-100, 1e-100)])
def test_stats_match_numpy(centre, spread):
    x = np.random.default_rng(1).normal(centre, spread, 300_000)
    x[150_000:] = np.sort(x[150_000:])
    np.save("x.npy", x)
    summary, bins = parse_stats(output("stats x.npy"))
    assert list(summary) == ["count", "mean", "std-dev", "min", "max"]
    expected = [x.size, x.mean(), x.std(), x.min(), x.max()]
    assert list(summary.values()) == pytest.approx(expected, rel=1e-7, abs=0)
    width = 2 ** np.round(np.log2(float(bins[0][1]) - float(bins[0][0])))
    edges = (np.floor(x.min() / width) + np.arange(len(bins) + 1)) * width
    assert 12 <= len(bins) <= 24
    assert [int(count) for _, _, count in bins] == list(np.histogram(x, edges)[0])


def test_stats_of_odd_samples():
    assert output("stats -", b"[ ]") == "count    0\n"
    assert re.search(r"\n +1 +2 #+\n +2 +0\n +3 +1 #+\n$", output("stats -", b"1 3 1"))
    assert re.search(r"\n +0.1 +2 #+\n$", output("stats -", b"0.1 0.1"))
    summary, bins = parse_stats(output("stats -", b"nan inf -1.7e308 1e-320 1.7e308"))
    assert (summary["NaN"], summary["infinite"]) == (1, 1)
    assert sum(int(count) for _, _, count in bins) == 3


def test_copy_converts_in_place_and_through_pipes():
    Path("x.txt").write_text("1,2\n3,4.5\n")
    output("copy x.txt x.txt")
    assert Path("x.txt").read_text() == " [\n  1 2 \n  3 4.5 ]\n"
    binary = output("copy x.txt - --format binary --type float").encode("latin-1")
    assert binary.startswith(b"\0BFM ")
    assert output("copy - - --format csv", binary) == "1,2\n3,4.5\n"


def test_copy_keeps_or_picks_entries():
    Path("x.ark").write_text("a [1 2]\nb [3]\n")
    assert output("copy x.ark -") == "a  [ 1 2 ]\nb  [ 3 ]\n"
    assert output("copy x.ark - --key b") == " [ 3 ]\n"
    assert output("copy - ark,t:- --key c", b"[5]") == "c  [ 5 ]\n"
    assert b"pick one with --key" in run("copy x.ark y.npy").stderr
    assert b'no entry with the key "c"' in run("copy x.ark y.npy --key c").stderr
    assert os.listdir() == ["x.ark"]


def test_numeric_keys_survive_a_pipe():
    Path("x.txt").write_text("7 1 2 3\n8 4\n")
    output("copy ark:x.txt ints.ark")
    shown = output("copy ints.ark -").encode()
    assert [line.split() for line in shown.splitlines()] == [b"7 1 2 3".split(), b"8 4".split()]
    summary, _ = parse_stats(output("stats -", shown))
    assert (summary["count"], summary["max"]) == (4, 4)


@pytest.mark.parametrize(("text", "dim"), [(b"1\n2.5\n", 2), (b"1,2.5\n", 2), (b"[ ]", 0)])
def test_a_row_or_column_copied_to_vec_is_a_vector(text, dim):
    output("copy - x.vec", text)
    elements = np.array([1, 2.5][:dim], "<f8").tobytes()
    assert Path("x.vec").read_bytes() == b"\0BDV \4" + dim.to_bytes(4, "little") + elements


def test_text_options_reach_every_reader():
    text = b"0;1;2\n7;1,000;3\n;;\n8;4;5\n"
    assert b"--header 1 or none" in run("stats -", text).stderr
    options = "--header 1 --labels 1 --separator semicolon --decimal comma --empty"
    assert output(f"copy - - --format csv {options} nan", text) == "1,3\nnan,nan\n4,5\n"
    assert parse_stats(output(f"stats - {options} skip", text))[0]["count"] == 4
    assert output("rand choice --weights - --header 1 --format csv", b"0,1,2\n0,0,5\n") == "2\n"
    assert run("stats - --decimal tab", text).returncode == 2


def test_appending_to_standard_output_keeps_what_was_there():
    Path("log").write_text("old\n")
    with open("log", "ab") as log:
        assert start("rand bernoulli --p 1 --format csv -o /dev/stdout", stdout=log).wait() == 0
    assert Path("log").read_text() == "old\n1\n"


@pytest.mark.parametrize(
    "draw",
    [
        "geometric --p 1e-12",
        "negative-binomial --n 1e10 --p 0.1",
        "logseries --p 0.99999999999999",
        "zipf --a 1.1",
    ],
)
def test_counts_with_no_bound_are_not_cut_by_default(draw):
    output(f"rand {draw} --dim 999 -o default.npy")
    output(f"rand {draw} --dim 999 --type int64 -o long.npy")
    assert np.load("default.npy").max() > 2**31
    assert np.array_equal(np.load("default.npy"), np.load("long.npy"))


def test_halves_and_other_integers_go_to_npy_and_raw():
    output("rand gaussian --rows 9 --cols 99 --type float -o single.npy")
    output("rand gaussian --rows 9 --cols 99 --type float16 -o half.npy")
    assert np.load("half.npy").tobytes() == np.load("single.npy").astype(np.float16).tobytes()
    output(
        f"rand integers --rows 1 --cols 99 --lo {2**62} --hi {2**62 + 2} --type int64 -o long.npy"
    )
    output("copy long.npy same.npy --type int64")
    assert set(np.load("same.npy").ravel().tolist()) == {2**62, 2**62 + 1}
    assert "4.61168601842739e+18" in output("stats long.npy --type int64")
    output("rand bernoulli --rows 1 --cols 99 --type uint8 -o bytes.npy")
    assert np.load("bytes.npy").dtype == np.uint8
    output("rand uniform --rows 1 --cols 99 --type bfloat16 -o brain.raw")
    assert os.path.getsize("brain.raw") == 2 * 99
    assert (
        b"has no bfloat16"
        in run("rand uniform --rows 1 --cols 99 --type bfloat16 -o brain.npy").stderr
    )
