"""What to write in place of the common names of NumPy's that Keel lacks."""

import sys

_INSTEAD = {
    "keel": {
        "absolute": "keel.abs",
        "amax": "keel.max",
        "amin": "keel.min",
        "append": "keel.concat",
        "arccos": "keel.acos",
        "arccosh": "keel.acosh",
        "arcsin": "keel.asin",
        "arcsinh": "keel.asinh",
        "arctan": "keel.atan",
        "arctan2": "keel.atan2",
        "arctanh": "keel.atanh",
        "argwhere": "keel.stack(keel.nonzero(x), axis=1)",
        "around": "x.round(decimals)",
        "array": "keel.asarray",
        "array_equal": "a.shape == b.shape and bool(keel.all(a == b))",
        "ascontiguousarray": "keel.asarray",
        "average": "keel.mean",
        "bitwise_not": "keel.bitwise_invert",
        "bool_": "keel.bool",
        "column_stack": "keel.stack(vectors, axis=1)",
        "concatenate": "keel.concat",
        "conjugate": "keel.conj",
        "copy": "x.copy()",
        "cross": "keel.linalg.cross",
        "cumprod": "keel.cumulative_prod",
        "cumsum": "keel.cumulative_sum",
        "diagonal": "keel.linalg.diagonal",
        "double": "keel.float64",
        "dtype": "keel.float32 and its like, whose class is keel.DType",
        "fabs": "keel.abs",
        "flatnonzero": "keel.nonzero(x.ravel())[0]",
        "genfromtxt": "keel.load_table",
        "hstack": "keel.concat(arrays, axis=1), or axis=0 for vectors",
        "identity": "keel.eye",
        "invert": "keel.bitwise_invert",
        "issubdtype": "keel.isdtype",
        "left_shift": "keel.bitwise_left_shift",
        "loadtxt": "keel.load_table",
        "mod": "keel.remainder",
        "nanpercentile": "keel.nanquantile(x, q / 100)",
        "ndarray": "keel.Array",
        "ndim": "x.ndim",
        "outer": "keel.linalg.outer",
        "percentile": "keel.quantile(x, q / 100)",
        "power": "keel.pow",
        "promote_types": "keel.result_type",
        "right_shift": "keel.bitwise_right_shift",
        "rint": "keel.round",
        "savetxt": "keel.save_table",
        "savez": "keel.save('name.npz', mapping)",
        "savez_compressed": "keel.save('name.npz', mapping, compress=True)",
        "shape": "x.shape",
        "size": "x.size",
        "trace": "keel.linalg.trace",
        "true_divide": "keel.divide",
        "unique": "keel.unique_values, unique_counts, unique_inverse or unique_all",
        "vstack": "keel.concat, or keel.stack for vectors",
    },
    "keel.fft": {
        name + "2": f"keel.fft.{name}n(x, axes=(-2, -1))"
        for name in ("fft", "ifft", "rfft", "irfft")
    },
    "keel.linalg": {"norm": "keel.linalg.vector_norm or keel.linalg.matrix_norm"},
    "keel.random": {
        **dict.fromkeys(
            ("default_rng", "seed"), "an integer key in each call: keel.random.normal(42, shape)"
        ),
        **dict.fromkeys(("rand", "random"), "keel.random.uniform(key, shape)"),
        **dict.fromkeys(("randn", "standard_normal"), "keel.random.normal(key, shape)"),
        "randint": "keel.random.integers(key, low, high, shape)",
        "shuffle": "keel.random.permutation(key, x)",
    },
}


def _add_hints(module: str) -> None:
    def refuse(name: str) -> object:
        hint = f". Use {_INSTEAD[module][name]}" if name in _INSTEAD[module] else ""
        raise AttributeError(f"module '{module}' has no attribute '{name}'{hint}")

    vars(sys.modules[module])["__getattr__"] = refuse


def add_hints() -> None:
    """Gives each module a `__getattr__`. A type checker that saw one would accept any name."""
    for module in _INSTEAD:
        _add_hints(module)
