"""Running a user's task file, with the modules that lie beside it.

Each load is a new package whose folder is the file's. So two tasks may each have a `helper.py`,
an edit is seen by the next load, and nothing is added to `sys.path`.
"""

import builtins
import functools
import importlib.util
import sys
import types
import uuid
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from uav_learning.errors import InputError, concerning, unknown
from uav_learning.files.text import read_text
from uav_learning.tasks.user_code import blaming

PREFIX = "uav_learning_task_"


def load_class(named: str, base: type, what: str) -> Any:
    """The subclass of `base` that `FILE.py:CLASS` names."""
    if named.endswith(".py"):
        raise InputError(f"{named}: name the class too, as in {named}:My{what.title()}")
    path, _, class_name = named.rpartition(":")
    members = vars(load_module(Path(path))).items()
    classes = {name: v for name, v in members if isinstance(v, type) and issubclass(v, base)}
    if class_name not in classes:
        raise InputError(f"{path}: {unknown(f'{what} class', class_name, classes or ['none'])}")
    return classes[class_name]


def names_python(text: str) -> bool:
    return text.endswith(".py") or text.rpartition(":")[0].endswith(".py")


def load_module(path: Path, package_name: str = "") -> types.ModuleType:
    with concerning(path):
        source = read_text(path)
    package = types.ModuleType(package_name or PREFIX + uuid.uuid4().hex)
    vars(package)["__loaded__"] = LoadedFile(package.__name__, path)
    package.__path__ = [str(path.expanduser().resolve().parent)]
    module = types.ModuleType(f"{package.__name__}.{path.stem.replace('.', '_')}")
    module.__file__, module.__package__ = str(path), package.__name__
    sys.modules.update({package.__name__: package, module.__name__: module})
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    importlib.invalidate_caches()
    with blaming(module.__name__, str(path)):
        _run(module, source)
    return module


class LoadedFile:
    """Unpickling this loads the file again, so that what is pickled after it finds its classes."""

    def __init__(self, package_name: str, path: Path) -> None:
        self._package_name, self._path = package_name, path.expanduser().absolute()
        self.sources: dict[str, str | bytes] = {}  # of each module that has run

    @staticmethod
    def of(kind: type) -> "LoadedFile | None":
        """None for a class that Python can import by itself."""
        return getattr(sys.modules.get(kind.__module__.partition(".")[0]), "__loaded__", None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (self._package_name, self._path, self.sources)


def _load_again(package_name: str, path: Path, sources: dict[str, str | bytes]) -> LoadedFile:
    if package_name not in sys.modules:
        load_module(path, package_name)
    loaded: LoadedFile = sys.modules[package_name].__loaded__
    if any(sources.get(name, source) != source for name, source in loaded.sources.items()):
        raise InputError(f"{path}: has changed since its task was pickled, or a module of it has")
    return loaded


def sources_of(module_name: str) -> dict[str, str]:
    """The text of a loaded task file and of what it has imported from beside it, by path."""
    package = sys.modules[module_name.partition(".")[0]]
    own = [each for name, each in sys.modules.items() if name.startswith(f"{package.__name__}.")]
    task_path = Path(str(sys.modules[module_name].__file__))
    sources = {task_path.name: read_text(task_path)}
    for module in own:
        if module.__name__ != module_name and module.__file__:
            name = Path(module.__file__).relative_to(package.__path__[0]).as_posix()
            sources[name] = read_text(module.__file__)
    return dict(sorted(sources.items()))


def _run(module: types.ModuleType, source: str | bytes) -> None:
    package = sys.modules[module.__name__.partition(".")[0]]
    package.__loaded__.sources[module.__name__] = source
    own_import = functools.partial(_import, package)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import}
    exec(compile(source, str(module.__file__), "exec"), vars(module))


def _import(
    package: types.ModuleType,
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Any = (),
    level: int = 0,
) -> types.ModuleType:
    """The `import` statement of a user's modules, which looks beside the task's file first."""
    top = name.partition(".")[0]
    if level or not _is_beside(top, Path(package.__path__[0])):
        return __import__(name, globals, locals, fromlist, level)
    module = __import__(f"{package.__name__}.{name}", fromlist=fromlist)
    return module if fromlist else sys.modules[f"{package.__name__}.{top}"]


def _is_beside(name: str, folder: Path) -> bool:
    if name == "uav_learning" or name in sys.stdlib_module_names:
        return False
    if (folder / f"{name}.py").is_file() or (folder / name / "__init__.py").is_file():
        return True
    # As in Python, a bare folder does not hide an installed module of its name.
    return (folder / name).is_dir() and not getattr(importlib.util.find_spec(name), "origin", None)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        # Cached bytecode would miss an edit of the same length within the same second.
        _run(module, self.get_data(self.path))
