"""The error for a feature whose optional dependencies are not installed."""

from importlib.util import find_spec


def require(extra: str, *modules: str) -> None:
    """Raise an `ImportError` with the install command unless all `modules` are installed."""
    missing = [module for module in modules if not _is_installed(module)]
    if missing:
        raise ImportError(
            f"This needs bertchunker's '{extra}' extra (missing: {', '.join(missing)}). "
            f'In a clone of bertchunker, run: pip install ".[{extra}]"'
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent package is missing.
        return False
