"""Who takes part, and how each one's processes are started."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

KEELS = ("keel-cpp", "keel-python")
PEERS = ("numpy", "numexpr", "torch", "torch-compile", "jax", "eigen", "xtensor")
# These are no array libraries, so they count only for the targets that name them.
BASELINES = ("loop", "openblas")
BLAS = ("numpy", "torch", "openblas")


@dataclass(frozen=True)
class Contestant:
    title: str
    worker: str
    """A module of `workers`, or a program of the build if it starts with keel_compare."""
    first_result: str = ""
    """The least that prints the sum of 16 twos: Python's source, or likewise a program."""


CONTESTANTS = {
    "keel-cpp": Contestant("Keel C++", "keel_compare_keel", "keel_compare_first_result"),
    "keel-python": Contestant(
        "Keel Python",
        "keel_worker",
        "import keel; x = keel.ones(16, device='cpu'); print(float((x + x).sum()))",
    ),
    "numpy": Contestant(
        "NumPy", "numpy_worker", "import numpy; x = numpy.ones(16); print(float((x + x).sum()))"
    ),
    "numexpr": Contestant(
        "numexpr",
        "numexpr_worker",
        "import numexpr, numpy; x = numpy.ones(16); print(float(numexpr.evaluate('sum(x + x)')))",
    ),
    "torch": Contestant(
        "PyTorch", "torch_worker", "import torch; x = torch.ones(16); print(float((x + x).sum()))"
    ),
    "torch-compile": Contestant(
        "torch.compile",
        "torch_compile_worker",
        "import torch; print(float(torch.compile(lambda x: (x + x).sum())(torch.ones(16))))",
    ),
    "jax": Contestant(
        "JAX",
        "jax_worker",
        "import jax, numpy; print(float(jax.jit(lambda x: (x + x).sum())(numpy.ones(16))))",
    ),
    "eigen": Contestant("Eigen Tensor", "keel_compare_eigen"),
    "xtensor": Contestant("xtensor", "keel_compare_xtensor"),
    "loop": Contestant("Hand-written", "keel_compare_loop"),
    "openblas": Contestant("OpenBLAS", "keel_compare_openblas"),
}

# Keel pools its buffers, on huge pages. This makes malloc do likewise for the peers, whose large
# temporaries would otherwise cost more in page faults than in arithmetic.
KEEP_PAGES = ":".join(
    f"glibc.malloc.{setting}"
    for setting in ("mmap_max=0", f"trim_threshold={1 << 40}", "arena_max=1", "hugetlb=1")
)
THREAD_VARIABLES = (
    "KEEL_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


@dataclass(frozen=True)
class Launcher:
    build: Path
    cache: Path
    peers_keep_pages: bool

    def worker_command(self, name: str) -> list[str]:
        worker = CONTESTANTS[name].worker
        return self._program(worker) or [sys.executable, "-m", f"compare.workers.{worker}"]

    def first_result_command(self, name: str) -> list[str]:
        source = CONTESTANTS[name].first_result
        return self._program(source) or [sys.executable, "-c", source]

    def environment(self, name: str, threads: int) -> dict[str, str]:
        paths = [Path(__file__).parents[1], self.build / "python", os.environ.get("PYTHONPATH")]
        variables = {
            **os.environ,
            **dict.fromkeys(THREAD_VARIABLES, str(threads)),
            "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path),
            # Without bytecode, a peer's start would be mostly the compiling of its Python.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(self.cache / "bytecode"),
            "JAX_PLATFORMS": "cpu",
            "TORCHINDUCTOR_CACHE_DIR": str(self.cache / "inductor"),
            # As the other compiled peers may.
            "TORCHINDUCTOR_CPP_ENABLE_FLOATING_POINT_CONTRACT_FLAG": "fast",
            # Or it starts a pool of compilers, which would run during the others' turns.
            "TORCHINDUCTOR_COMPILE_THREADS": "1",
        }
        if self.peers_keep_pages and name in PEERS:
            variables["GLIBC_TUNABLES"] = KEEP_PAGES
        return variables

    def _program(self, name: str) -> list[str]:
        return [str(self.build / "bin" / name)] if name.startswith("keel_compare") else []
