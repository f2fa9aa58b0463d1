"""All that programs and scripts may rely on. Run as a program, it adds to the record.

Usage: ./dev python tests/surface/surface.py
"""

import importlib
import inspect
import os
import re
import subprocess
from pathlib import Path

from headers import header_lines

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KEEL_TEST_BUILD", ROOT / "build/release"))
INCLUDE = ROOT / "runtime/include"
RECORD = Path(__file__).with_name("surface.txt")


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def cpp_lines():
    # Wherever this build has found Eigen and MPI.
    folders = set(re.findall(r"-isystem (\S+)", (BUILD / "compile_commands.json").read_text()))
    flags = [f"-I{INCLUDE}", *(f"-idirafter{folder}" for folder in sorted(folders))]
    return header_lines(sorted(INCLUDE.glob("keel/*.hpp")), [*flags, "-DOMPI_SKIP_MPICXX"])


def signature_lines(name, function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        yield name
        return
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in variadic]
    yield f"{name} needs ({', '.join(required)})"
    for place, p in enumerate(parameters):
        if p.name == "self":
            continue
        where = "" if p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) else f" at {place}"
        if p.default is not p.empty:
            default = re.sub(r" at 0x\w+", "", repr(p.default))
            yield f"{name} takes {p.name}={default}{where}"
        elif p.kind is not p.POSITIONAL_ONLY:
            yield f"{name} takes {p.name}{where}"


def object_lines(name, value):
    if inspect.ismodule(value):
        for member in value.__all__:
            yield from object_lines(f"{name}.{member}", getattr(value, member))
    elif inspect.isclass(value):
        yield name
        for member, attribute in vars(value).items():
            is_special = re.fullmatch(r"__\w+__", member) and callable(attribute)
            if is_special or not member.startswith("_"):
                yield from object_lines(f"{name}.{member}", attribute)
    elif inspect.isfunction(value):
        yield from signature_lines(name, value)
    else:
        yield name


def stub_definitions():
    """What is bound natively has no signature of its own. A test holds the stub to the binding."""
    stub = ROOT / "python/keel/_core.pyi"
    names = {"__package__": "keel"}
    exec("from __future__ import annotations\n" + stub.read_text(), names)
    return names


def python_lines():
    keel = importlib.import_module("keel")
    lines = set(object_lines("keel", keel))
    for name, definition in stub_definitions().items():
        if name in keel.__all__ and getattr(keel, name) is getattr(keel._core, name, None):
            lines.update(object_lines(f"keel.{name}", definition))
    return lines


def program_lines(*command):
    text = output_of(BUILD / "bin/keel", *command, "--help")
    for flag in re.findall(r"(?m)^ +(?:-\w, ?)?(--[\w-]+)", text):
        yield " ".join(["program keel", *command, flag])
    for subcommand in re.findall(r"(?m)^  (\w+)  ", text.lower().partition("subcommands:")[2]):
        yield from program_lines(*command, subcommand)


def setting_lines():
    for folder in ("runtime", "backends"):
        for path in (ROOT / folder).rglob("*.cpp"):
            yield from (f"variable {v}" for v in re.findall(r'"(KEEL_\w+)"', path.read_text()))
    options = re.findall(r"(?m)^(?:set|option)\((KEEL_\w+)", (ROOT / "CMakeLists.txt").read_text())
    yield from (f"option {name}" for name in options)


def current_lines():
    return cpp_lines() | python_lines() | set(program_lines()) | set(setting_lines())


def recorded_lines():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded_lines() | current_lines())))
