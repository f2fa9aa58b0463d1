"""A new function needs a test of its values, or a place in the list below."""

import importlib
import inspect
import pkgutil

import keel

from .calling import tested

# These take no part in a formula of NumPy's. They have tests of their own, beside this folder.
WITHOUT_VALUES = {
    *("load", "save", "load_table", "save_table", "borrow", "eval_into"),
    *("eval", "explain", "list_devices", "default_device", "set_default_device"),
    *("set_log_level", "set_log_sink", "chrome_trace"),
    *("grad", "value_and_grad", "vjp", "stop_gradient"),
}


def public_functions():
    modules = {"": keel, "linalg.": keel.linalg, "fft.": keel.fft, "random.": keel.random}
    return {
        prefix + name
        for prefix, module in modules.items()
        for name, member in vars(module).items()
        if not name.startswith("_") and callable(member) and not inspect.isclass(member)
        if name in module.__all__
    }


def test_every_public_function_has_its_values_tested():
    for module in pkgutil.iter_modules(importlib.import_module(__package__).__path__):
        importlib.import_module(f"{__package__}.{module.name}")
    assert public_functions() - tested == WITHOUT_VALUES
