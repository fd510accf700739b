"""numba's disk cache, keyed on all that a kernel is compiled from.

numba checks only a kernel's own file. But the machine code also holds the kernels that it calls and
the constants that they read, so after a change in another file it would give the old results.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Lives in the folder that numba chooses, and raises RuntimeError if none is writable."""

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        self._kernel, self._own_file_stamp = kernel, self._impl.locator.get_source_stamp()
        del self._cache_file  # What a kernel calls may be defined below it, so this has to wait.

    @cached_property
    def _cache_file(self) -> Any:
        # In the files' names, and not in their index: numba writes the index first, so another
        # process could find a fresh index beside stale code.
        name = f"{self._impl.filename_base}.{_fingerprint(self._kernel)}"
        return IndexDataCacheFile(self.cache_path, name, self._own_file_stamp)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """A named tuple's fields are compiled as positions, and its type does not tell them."""
        fields = tuple(getattr(argument, "fields", None) for argument in signature)
        return super()._index_key(signature, codegen), repr(fields)


def _fingerprint(kernel: Any) -> str:
    package = kernel.py_func.__module__.partition(".")[0]
    parts = _Sources(package).describe(kernel)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


class _Sources:
    """Follows the names in a kernel through its package, and spells out what they stand for."""

    def __init__(self, package: str) -> None:
        self._package, self._seen = package, set[object]()

    def describe(self, value: Any) -> Iterator[str]:
        if isinstance(value, np.ndarray):
            yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
        elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
            yield repr(value)
        elif isinstance(value, tuple | frozenset):
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            for item in value if isinstance(value, tuple) else sorted(value, key=repr):
                yield from self.describe(item)
        elif isinstance(value, CodeType):
            yield value.co_code.hex()
            yield from self.describe((value.co_consts, value.co_names, value.co_varnames))
        elif hasattr(value, "targetoptions"):  # A kernel.
            yield repr(value.targetoptions)
            yield from self.describe(value.py_func)
        elif isinstance(value, ModuleType):
            yield value.__name__
        else:  # An intrinsic wraps its function.
            yield from self._definition(inspect.unwrap(value) if callable(value) else type(value))

    def _definition(self, defined: Callable[..., Any]) -> Iterator[str]:
        module = getattr(defined, "__module__", None) or ""
        yield f"{module}.{getattr(defined, '__name__', '')}"
        if not self._is_own(module) or defined in self._seen:
            return
        self._seen.add(defined)
        if isinstance(defined, FunctionType):
            captured = tuple(cell.cell_contents for cell in defined.__closure__ or ())
            yield from self.describe((defined.__code__, defined.__defaults__, captured))
            yield from self._named(sorted(_names_in(defined.__code__)), defined.__globals__)
        else:  # A type, whose layout may be registered anywhere in its file.
            yield Path(inspect.getfile(sys.modules[module])).read_text(encoding="utf-8")

    def _named(self, names: list[str], scope: dict[str, Any]) -> Iterator[str]:
        for value in (scope[name] for name in names if name in scope):
            yield from self.describe(value)
            if isinstance(value, ModuleType) and self._is_own(value.__name__):
                yield from self._named([n for n in names if scope.get(n) is not value], vars(value))

    def _is_own(self, module: str) -> bool:
        return module.partition(".")[0] == self._package


def _names_in(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))
