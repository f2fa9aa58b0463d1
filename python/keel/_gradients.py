"""Reverse-mode gradients of ordinary Python functions.

A gradient is taken with respect to a *tree*: an array, None, or a list, tuple or dict of trees.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeAlias

from . import _core
from ._core import Array
from ._typing import ArrayLike

Tree: TypeAlias = Any


def _leaves(tree: Tree) -> list[Any]:
    if tree is None:
        return []
    if isinstance(tree, dict):
        tree = list(tree.values())
    if not isinstance(tree, list | tuple):
        return [tree]
    return [leaf for branch in tree for leaf in _leaves(branch)]


def _rebuilt(like: Tree, leaves: Iterator[Array]) -> Tree:
    if isinstance(like, dict):
        return {name: _rebuilt(branch, leaves) for name, branch in like.items()}
    if not isinstance(like, list | tuple):
        return None if like is None else next(leaves)
    branches = [_rebuilt(branch, leaves) for branch in like]
    return getattr(type(like), "_make", type(like))(branches)


def _leaves_in_order_of(like: Tree, tree: Tree) -> list[Any]:
    if isinstance(like, dict):
        if not isinstance(tree, dict) or tree.keys() != like.keys():
            raise ValueError(f"vjp: the cotangent must be a dict with the keys {list(like)}")
        return _leaves_in_order_of(list(like.values()), [tree[name] for name in like])
    if not isinstance(like, list | tuple):
        return [] if like is None else [tree]
    if not isinstance(tree, list | tuple) or len(tree) != len(like):
        raise ValueError(f"vjp: the cotangent must be a list or a tuple of {len(like)}")
    return [leaf for pair in zip(like, tree, strict=True) for leaf in _leaves_in_order_of(*pair)]


def _record(name: str, function: Callable[[Tree], Tree], x: Tree) -> tuple[Tree, _core.TracedCall]:
    call = _core.TracedCall(name, _leaves(x))
    outputs: list[Array] = []
    try:
        value = function(_rebuilt(x, iter(call.inputs())))
        for leaf in _leaves(value):
            # Anything else has been through the host, and its gradient would be a silent zero.
            if not isinstance(leaf, Array):
                kind = type(leaf).__name__
                raise TypeError(f"{name}: the function must give Keel's arrays, not {kind}")
        outputs = _leaves(value)
    finally:
        call.finish(outputs)
    return value, call


def _differentiate(name: str, function: Callable[[Tree], Tree], x: Tree) -> tuple[Array, Tree]:
    value, call = _record(name, function, x)
    if not isinstance(value, Array):
        kind = type(value).__name__
        raise TypeError(f"{name}: the function must give one array, not a {kind}. See vjp")
    return value, _rebuilt(x, iter(call.gradients()))


def value_and_grad(function: Callable[..., Array], /) -> Callable[..., tuple[Array, Tree]]:
    """For a function that gives one float: the function of the same arguments that gives that
    value, and its gradient with respect to the first argument.

    That is an array of floats, or a list, tuple or dict of those, and the gradient is like it.
    """

    @wraps(function)
    def differentiated(x: Tree, /, *more: Any, **named: Any) -> tuple[Array, Tree]:
        return _differentiate("value_and_grad", lambda y: function(y, *more, **named), x)

    return differentiated


def grad(function: Callable[..., Array], /) -> Callable[..., Tree]:
    """As `value_and_grad`, for the gradient alone. `grad(grad(f))` is the second derivative."""

    @wraps(function)
    def differentiated(x: Tree, /, *more: Any, **named: Any) -> Tree:
        return _differentiate("grad", lambda y: function(y, *more, **named), x)[1]

    return differentiated


def vjp(function: Callable[[Tree], Tree], x: Tree, /) -> tuple[Tree, Callable[[Tree], Tree]]:
    """`function(x)`, and the function that takes a cotangent like that to one like `x`.

    Both may be an array of floats, or a list, tuple or dict of those.
    """
    value, call = _record("vjp", function, x)
    # The caller may change either container before the pullback is called.
    like_x, like_value = (_rebuilt(tree, iter(_leaves(tree))) for tree in (x, value))

    def pullback(cotangent: Tree, /) -> Tree:
        cotangents = _leaves_in_order_of(like_value, cotangent)
        return _rebuilt(like_x, iter(call.pull_back(cotangents)))

    return value, pullback


def stop_gradient(x: ArrayLike, /) -> Array:
    """The same values, which gradients treat as a constant. It copies nothing."""
    return _core.stop_gradient(x)
