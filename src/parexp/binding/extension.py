"""Loading the compiled module, which `make` puts beside the library."""

import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from parexp import __version__, paths
from parexp.errors import ParexpError


@cache
def extension() -> Any:
    """The module of src/extension, loaded on first use. Loading it starts no MPI."""
    path = paths.extension()
    if "t" in sys.abiflags:
        raise ParexpError("a free-threaded Python cannot load the binding; use an ordinary one")
    spec = spec_from_file_location("_parexp", path)
    if spec is None:
        raise ParexpError(f"this Python cannot load {path}; use CPython")
    try:
        module = module_from_spec(spec)
    except ImportError as error:
        raise ParexpError(
            f"cannot load {path}: {error}. Load the MPI and GMP that it was built with, or build "
            "it again"
        ) from None
    if module.version != __version__:
        raise ParexpError(f"{path} is version {module.version}, not {__version__}; build it again")
    return module
