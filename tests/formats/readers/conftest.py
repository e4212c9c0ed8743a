import pytest

from sentwise.errors import InputError
from sentwise.formats.readers import read


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, by default under a name that says nothing of the format."""

    def save(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def documents(saved):
    return lambda content, name="input", **options: list(read(saved(content, name), **options))


@pytest.fixture
def refusal(documents):
    """The error that reading the content raises."""

    def refuse(content, name="input", **options):
        with pytest.raises(InputError) as caught:
            documents(content, name, **options)
        assert caught.value.file.endswith(name)
        return caught.value

    return refuse
