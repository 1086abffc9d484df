import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgres():
    """Start a server of our own, on a socket in a temporary folder, and yield its address."""
    if not os.environ.get("POSTGRES_BIN"):
        pytest.skip("`make test-stores` runs this, with PostgreSQL")
    programs, folder = Path(os.environ["POSTGRES_BIN"]).resolve(), tempfile.mkdtemp()
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [programs / program, "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
    run("pg_ctl", "-o", f"-c listen_addresses= -c fsync=off -k {folder}", "-l", "log", "start")
    yield f"postgresql+psycopg://test@/postgres?host={folder}"
    run("pg_ctl", "-m", "immediate", "stop")
    shutil.rmtree(folder)
