import os
import re
import shutil

import headers
import pytest
import surface

needs_clang = pytest.mark.skipif(
    not shutil.which(headers.COMPILER) and not os.environ.get("KEEL_CI"),
    reason=f"skipped: the public surface is read by {headers.COMPILER}, which is not installed",
)


@pytest.fixture(scope="module")
def current():
    return surface.current_lines()


@needs_clang
def test_nothing_that_was_public_has_gone_or_changed(current):
    assert sorted(surface.recorded_lines() - current) == []


@needs_clang
def test_what_is_public_is_on_record(current):
    new = sorted(current - surface.recorded_lines())
    assert new == [], "if these are to stay for good, run ./dev python tests/surface/surface.py"


HEADER = """
namespace keel {
enum class Side { Left, Right };
struct Options { bool keep = false; int count = 1; };
class Device { int hidden_; public: virtual void run() = 0; int size() const; };
int sum(int x, int axis = 0);
namespace detail { int inner(); }
}
"""


@needs_clang
@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("Right", "Middle, Right", False),
        ("count = 1;", "count = 1; int more = 0;", False),
        ("axis = 0", "axis = 0, int more = 1", False),
        ("public:", "public: virtual void stop();", False),
        ("hidden_", "other_", False),
        ("inner", "other", False),
        ("Right", "Other", True),
        ("bool keep", "int more = 0; bool keep", True),
        ("count = 1", "count = 2", True),
        ("axis = 0", "axis", True),
        ("axis = 0", "axis = -1", True),
        ("int sum", "void sum", True),
        ("size() const", "size()", True),
        ("int size", "private: int size", True),
        ("public:", "public: virtual void stop() = 0;", True),
    ],
)
def test_a_line_goes_only_when_a_change_can_break_a_program(tmp_path, old, new, breaks):
    def lines(folder, text):
        path = tmp_path / folder / "sample.hpp"
        path.parent.mkdir()
        path.write_text(text)
        return headers.header_lines([path])

    assert bool(lines("before", HEADER) - lines("after", HEADER.replace(old, new))) == breaks


def exports_of(library):
    listing = surface.output_of("nm", "--dynamic", "--defined-only", "--demangle", library)
    return [line.split(" ", 2)[2] for line in listing.splitlines()]


@pytest.mark.parametrize("library", sorted(surface.BUILD.glob("lib/libkeel*.so")), ids=str)
def test_a_library_exports_only_what_the_public_headers_declare(library):
    code = "".join(path.read_text() for path in surface.INCLUDE.glob("keel/*.hpp"))
    declared = set(re.findall(r"\w+", re.sub(r"//.*", "", code)))
    # For keel-probe and libkeel-distributed, which are parts of Keel.
    declared |= {"run_probe_helper", "set_process_share"}
    names = [re.sub(r"^[\w ]+ for |(operator|\(|\[abi).*", "", s) for s in exports_of(library)]
    assert len(names) > 10
    assert [name for name in names if not name.startswith("keel::")] == []
    assert [name for name in names if not set(re.findall(r"\w+", name)) <= declared] == []


@pytest.mark.parametrize("module", sorted(surface.BUILD.glob("lib/keel/*.so")), ids=str)
def test_a_module_exports_its_entry_point_alone(module):
    assert len(exports_of(module)) == 1
