"""Turns what passes between a study and its workers into bytes. These are pickles, and are never stored."""

import sys
import sysconfig
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from socsim.errors import InputError

_registering = threading.Lock()


def packed(message: Any, world: type | None = None) -> bytes:
    """A world in the message that is from a notebook, or from a module of the user's own, travels with its code."""
    if world is None:
        return cloudpickle.dumps(message)
    modules = {sys.modules.get(base.__module__) for base in world.__mro__}
    own = [module for module in modules if module is not None and _is_users_own(module)]
    with _registering:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(message)
        except Exception as error:
            advice = "Put it in a file and name it as file.py:Class, or use workers=1."
            raise InputError(f"the class {world.__name__} cannot be sent to workers: {error}. {advice}") from None
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _is_users_own(module: ModuleType) -> bool:
    if module.__name__.partition(".")[0] == "socsim" or not getattr(module, "__file__", None):
        return False
    installed = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    return not any(map(Path(str(module.__file__)).is_relative_to, installed))
