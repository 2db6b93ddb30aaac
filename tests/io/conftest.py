import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file. In text, | stands for a tab."""

    def write(content, name="heat"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.replace("|", "\t").encode() if isinstance(content, str) else content)
        return path

    return write
