"""What NumPy asks of an Array and a DType. NumPy is imported only when one of these is used."""

import operator
from collections.abc import Callable
from importlib import import_module
from typing import Any

from . import _core
from ._core import Array, DType
from ._methods import This, add_members

# With NumPy's array or scalar on its left, an operator arrives as one of these ufuncs.
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "true_divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": divmod,
    "power": operator.pow,
    "matmul": operator.matmul,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def _bfloat16_array(x: Array) -> Any:
    try:
        dtype = import_module("ml_dtypes").bfloat16
    except ImportError:
        raise TypeError(
            "NumPy has no bfloat16. Install ml_dtypes, or use astype(keel.float32) first"
        ) from None
    return import_module("numpy").frombuffer(x.tobytes(), dtype).reshape(x.shape)


def _for_numpy(value: Any) -> Any:
    if isinstance(value, Array):
        return value.__array__()
    if type(value) in (list, tuple):
        return type(value)(map(_for_numpy, value))
    return value


def _call(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(*_for_numpy(args), **{name: _for_numpy(kwargs[name]) for name in kwargs})


class NumPyDType:
    @property
    def dtype(self: This) -> Any:
        """NumPy's dtype for it, which is how NumPy takes it. bfloat16 is that of `ml_dtypes`."""
        package = "ml_dtypes" if self.name == "bfloat16" else "numpy"
        try:
            import_module(package)
        except ImportError:
            raise AttributeError(f"NumPy's dtype for {self!r} needs {package}") from None
        return import_module("numpy").dtype(self.name)


class NumPyProtocols:
    def __array__(self: This, dtype: Any = None, copy: bool | None = None) -> Any:
        """The elements as a NumPy array: read-only, unless a copy or a conversion is asked for."""
        _core.raise_buffer_failure(self)
        numpy = import_module("numpy")
        if self.dtype.name == "bfloat16":
            if copy is False:
                raise ValueError("copy=False, but NumPy gets bfloat16 only as a copy")
            elements = _bfloat16_array(self)
        else:
            elements = numpy.asarray(memoryview(self))
        if copy is False and dtype is not None and elements.dtype != dtype:
            raise ValueError(f"copy=False, but {self.dtype} must be converted to {dtype}")
        return (numpy.array if copy else numpy.asarray)(elements, dtype)

    def __array_ufunc__(self: This, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        """Operators give Keel's arrays. All else is NumPy's work, and gives NumPy's."""
        numpy = import_module("numpy")
        is_operator = method == "__call__" and not kwargs and ufunc.__name__ in _OPERATORS
        if is_operator and isinstance(inputs[0], numpy.ndarray | numpy.generic):
            return _OPERATORS[ufunc.__name__](_core.asarray(inputs[0], None, self.device), self)
        if method == "at" and isinstance(inputs[0], Array):
            raise TypeError(f"{ufunc.__name__}.at cannot write to a Keel array. See Array.scatter")
        return _call(getattr(ufunc, method), inputs, kwargs)

    def __array_function__(
        self, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any], /
    ) -> Any:
        """Has NumPy work on the elements, or it would call methods with options they lack."""
        del types
        return _call(getattr(function, "_implementation", function), args, kwargs)


add_members(DType, NumPyDType)
add_members(Array, NumPyProtocols)
