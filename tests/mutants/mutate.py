"""Applies a mutant to a copy of its source, and calls a control as pytest would."""

import inspect
from importlib import import_module
from types import CodeType

from fcb_plugin.rows.build import build


def control(name):
    module, test = name.split("::")
    return getattr(import_module(f"..controls.test_{module}", __package__), test)


def call(test, **available):
    return test(**{name: available[name] for name in inspect.signature(test).parameters})


def mutated_row(row, edit):
    """Built here, so that a mutant which does not compile is an error and not a catch."""
    mutant = row.with_file(edit.path, edit.applied().encode())
    assert build(mutant).folder != build(row).folder, f"{row.name} does not use {edit.file}"
    return mutant


def _code_objects(code):
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _code_objects(constant)


def mutate_harness(edit, monkeypatch):
    """Gives the module's functions the code of the edited copy, so every importer sees it."""
    module = import_module(edit.file.removesuffix(".py").replace("/", "."))
    edited = compile(edit.applied(), module.__file__, "exec")
    codes = {code.co_qualname: code for code in _code_objects(edited)}
    owners = [module, *(value for value in vars(module).values() if inspect.isclass(value))]
    for function in (value for owner in owners for value in vars(owner).values()):
        if inspect.isfunction(function) and function.__code__.co_filename == module.__file__:
            monkeypatch.setattr(function, "__code__", codes[function.__code__.co_qualname])
