"""Print each lower bound in pyproject.toml as an exact version, for pip to install."""

import re
import tomllib
from pathlib import Path

EXTRAS = "files", "langchain", "tiktoken"

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
optional = [each for extra in EXTRAS for each in project["optional-dependencies"][extra]]
for requirement in project["dependencies"] + optional:
    # PyStemmer 2 has no wheel for this Python, and its build fetches from its own site.
    is_kept = requirement.startswith("pystemmer")
    print(requirement if is_kept else re.sub(r">=([^,]+).*", r"==\1", requirement))
