import zipfile

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save a text, bytes, a zip file's parts, or a document of one of the office libraries."""

    def save(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
                for part, text in content.items():
                    package.writestr(part, text)
        elif hasattr(content, "save"):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
