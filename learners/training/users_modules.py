"""Which modules are a user's own. The id of a run follows all that its rule or family imports."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from itertools import accumulate
from pathlib import Path

NOBODYS = {"erclab", "learners", "analysis", "pipeline", "__main__", "", *sys.stdlib_module_names}


def code_digest(module: str) -> str:
    sources = [path.read_text("utf-8", "replace") for path in users_modules(module).values()]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()


def users_modules(module: str) -> dict[str, Path]:
    """The files of a module, and of all that it imports but libraries. No code is run."""
    found: dict[str, Path] = {}
    names = [module]
    for name in names:  # the list grows as it is read
        path = _file_of(name)
        if path is None:
            continue
        if is_installed(path) and _packages(name)[0] != _packages(module)[0]:
            continue
        found[name] = path
        package = name if path.name == "__init__.py" else name.rpartition(".")[0]
        needed = [*_packages(name), *_imports(path.read_bytes(), package)]
        names += [other for other in dict.fromkeys(needed) if other not in names]
    return found


def is_installed(file: Path) -> bool:
    return "site-packages" in file.parts or "dist-packages" in file.parts


def _packages(name: str) -> list[str]:
    """For a.b.c they are a, a.b and a.b.c."""
    return list(accumulate(name.split("."), "{}.{}".format))


def _file_of(name: str) -> Path | None:
    top, *inner = name.split(".")
    if top in NOBODYS:
        return None
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    # `find_spec` would import the packages on the way.
    for part in inner:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    origin = spec and spec.origin
    return Path(origin) if origin and origin.endswith(".py") and Path(origin).is_file() else None


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """The names that a file imports anywhere. Some are not of modules, but of what those define."""
    try:
        return [name for node in ast.walk(ast.parse(source)) for name in _named(node, package)]
    except (SyntaxError, ImportError):
        return []  # importing it will say what is wrong


def _named(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name for alias in aliases)
        case ast.ImportFrom(module=module, names=aliases, level=level):
            source = resolve_name("." * level + (module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in aliases))
        case ast.Call(func=function, args=[ast.Constant(value=str(name))]):
            if ast.unparse(function).endswith(("import_module", "__import__")):
                yield name
