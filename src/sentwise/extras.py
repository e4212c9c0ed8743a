"""Say how to install an extra that is missing."""

from importlib.util import find_spec

from sentwise.errors import SentwiseError


class MissingExtraError(SentwiseError, ImportError):
    pass


def require(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({', '.join(missing)} not found). "
            f'In a checkout of Sentwise, run: pip install ".[{extra}]"'
        )
