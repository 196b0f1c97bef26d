"""A line for each module: its public names, a function's with its parameters. `=` marks a default."""

import ast
from importlib import import_module
from pathlib import Path

PACKAGES = ("hermit", "hermit_functions", "hermit_cli", "hermit_local", "hermit_client")


def public_names():
    for package in PACKAGES:
        folder = Path(import_module(package).__file__).parent
        for file in sorted(folder.rglob("*.py")):
            parts = [part for part in file.relative_to(folder).with_suffix("").parts if part != "__init__"]
            yield " ".join([".".join([package, *parts]), *_names(ast.parse(file.read_text()).body)])


def _names(statements, owner=""):
    for statement in statements:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) if not name.startswith("_"):
                # A decorator may have made it something else, such as a property or a command.
                call = "" if statement.decorator_list else f"({_parameters(statement.args, bool(owner))})"
                yield owner + name + call
            case ast.ClassDef(name) if not name.startswith("_") and not owner:
                yield name
                yield from _names(statement.body, f"{name}.")
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if not owner:
                yield from () if name.startswith("_") else [name]


def _parameters(listed, is_method):
    positional = [*listed.posonlyargs, *listed.args][is_method:]
    required = len(positional) - len(listed.defaults)
    written = [each.arg + "=" * (place >= required) for place, each in enumerate(positional)]
    named = [
        each.arg + "=" * (default is not None)
        for each, default in zip(listed.kwonlyargs, listed.kw_defaults, strict=True)
    ]
    return ",".join([*written, *(["*", *named] if named else [])])
