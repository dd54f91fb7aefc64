"""The modules beside an agent file. Each load of the file has its own, though Python keeps one module for a name."""

import ast
import importlib
import importlib.util
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from golfsim.errors import GolfError
from golfsim.loaded_code import is_library

_NEVER_LOCAL = {"golfsim", "__main__"}
_one_at_a_time = threading.RLock()  # as all threads share sys.modules


class LocalImports:
    """While they are `visible`, an import of one of their names, or of the agent's, gives this load's copy."""

    def __init__(self, agent: ModuleType) -> None:
        importlib.invalidate_caches()
        file = Path(str(agent.__file__))
        self._folder = file.parent
        beside = _importable_from(self._folder) - _NEVER_LOCAL
        self._names = {name for name in beside if not is_library(name)} | {agent.__name__}
        self._clashes = beside - self._names - {file.stem}
        self._agent_name = agent.__name__
        self._modules = {agent.__name__: agent}  # dataclasses look their module up
        self._mentioned: set[str] = set()  # in the import statements met so far, whether they have run or not

    @contextmanager
    def visible(self) -> Iterator[None]:
        with _one_at_a_time:
            others = self._take_out()
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._modules = self._take_out()
                sys.modules.update(others)

    def _take_out(self) -> dict[str, ModuleType]:
        """Removes every module with a local name, or within such a package, from those that Python has loaded."""
        names = [name for name in self._names if name in sys.modules]
        if packages := tuple(f"{name}." for name in names if hasattr(sys.modules[name], "__path__")):
            names += [name for name in list(sys.modules) if name.startswith(packages)]
        return {name: sys.modules.pop(name) for name in names}

    def compiled(self, source: str | bytes, path: str, package: str = "") -> CodeType:
        tree = ast.parse(source, path)
        imported = set(_imports_in(tree, package))
        if clashes := self._clashes & {name.partition(".")[0] for name in imported}:
            name = min(clashes)
            raise GolfError(f"It imports {name}, which is both a library and a module in {self._folder}. Rename yours.")
        self._mentioned |= {name for name in imported if name.partition(".")[0] in self._names}
        return compile(tree, path, "exec", dont_inherit=True)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        spec = PathFinder.find_spec(name, path or [str(self._folder)])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(spec, self)
        elif spec and spec.submodule_search_locations:
            # A folder with no __init__.py would otherwise be looked for again along sys.path.
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def modules(self) -> list[ModuleType]:
        """All those beside the agent's file that it imports, or that one of its functions would import later."""
        tried: set[str] = set()
        with self.visible():
            while untried := self._mentioned - tried:
                tried.add(name := min(untried))
                with suppress(Exception, SystemExit):  # it may not be a module, or may never be needed
                    importlib.import_module(name)
        return [self._modules[name] for name in sorted(self._modules) if name != self._agent_name]

    def __getstate__(self) -> dict[str, Any]:
        """A copy may go to a machine that lacks the folder, so it takes every module with it."""
        self.modules()
        return vars(self)


class _FreshLoader(SourceFileLoader):
    """Never reads a .pyc file, which misses an edit of the same length within the same second."""

    def __init__(self, spec: ModuleSpec, local_imports: LocalImports) -> None:
        super().__init__(spec.name, str(spec.origin))
        self._package = spec.parent or ""
        self._local_imports = local_imports

    def get_code(self, fullname: str) -> CodeType:
        return self._local_imports.compiled(self.get_data(self.path), self.path, self._package)


def _importable_from(folder: Path) -> set[str]:
    """Modules and packages. As in Python, a folder with no __init__.py counts only if nothing else has its name."""
    names = {module.name for module in pkgutil.iter_modules([str(folder)])}
    bare = {path.name for path in folder.iterdir() if path.name.isidentifier() and os.path.isdir(path)}
    taken = {name for name in bare if is_library(name) or getattr(PathFinder.find_spec(name), "origin", None)}
    return names | (bare - taken)


def _imports_in(tree: ast.AST, package: str) -> Iterator[str]:
    """The full name of everything that the code imports, at once or inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import with no package, which fails when it runs
                parent = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{parent}.{alias.name}" for alias in node.names)
