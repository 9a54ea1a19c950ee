"""Steps of whole programs, beside hand-written CUDA. program.cuh says how to add one."""

import ctypes as c
import weakref
from collections.abc import Iterator
from functools import cache
from itertools import count, takewhile
from pathlib import Path

import machine
from native import Layout, c_loop, fields, module_path
from task import OTHER_VERSIONS, PROGRAM, Row, Task
from timing import Implementation


class Version(c.Structure):
    _fields_ = fields(
        row=c.c_char_p,
        name=c.c_char_p,
        open=c.CFUNCTYPE(c.c_void_p),
        step=c.CFUNCTYPE(None, c.c_void_p),
        is_right=c.CFUNCTYPE(c.c_bool, c.c_void_p),
        close=c.CFUNCTYPE(None, c.c_void_p),
    )

    def opened(self) -> Implementation:
        address = self.open()
        run = c_loop(self.step, c.c_char.from_address(address))
        weakref.finalize(run, self.close, address)
        return Implementation(self.name.decode(), run, lambda: self.is_right(address))


@cache
def versions_by_row() -> dict[str, list[Version]]:
    rows: dict[str, list[Version]] = {}
    for source in sorted(Path(__file__).with_suffix("").glob("*.cu")):
        try:
            module = c.CDLL(module_path(f"program_{source.stem}"))
        except OSError as error:
            machine.lacking[f"the program {source.stem}"] = str(error)
            continue
        versions = c.pointer(Version.in_dll(module, "versions"))
        for version in takewhile(lambda one: one.row, (versions[i] for i in count())):
            rows.setdefault(version.row.decode(), []).append(version)
    return rows


class ProgramJob:
    def __init__(self, task: Task) -> None:
        self.versions = versions_by_row()[task.work]

    def ours(self) -> list[Implementation]:
        return [one.opened() for one in self.versions if one.name == b"cumatrix"]

    def others(self) -> list[Implementation]:
        return [one.opened() for one in self.versions if one.name != b"cumatrix"]


def rows() -> Iterator[Row]:
    for title in versions_by_row() if machine.gpu() is not None else ():
        yield Row(Task(title, "", Layout(1, 1), on_gpu=True, manner=PROGRAM), (OTHER_VERSIONS,))
