from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file in a temporary folder, and returns its path."""

    def write(content, name="net.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cases():
    """Made-up files in the shapes of those that users bring."""
    return Path(__file__).with_name("cases")
