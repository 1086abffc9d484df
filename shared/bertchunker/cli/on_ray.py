"""`bertchunker split --ray`: Parquet in and out."""

import argparse
import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.cli.inputs import find_inputs
from bertchunker.cli.output import report
from bertchunker.reading.walking import Selection, is_regular
from bertchunker.support.checks import require
from bertchunker.support.files import check_vacant, whole_folder
from bertchunker.support.workers import available_cores
from bertchunker.tagging.tagger import TagsChunks

_TOKEN = secrets.token_hex(32)  # Ray keeps one for the life of a process.


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name in changes:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def ray_session() -> Iterator[None]:
    """Join the cluster at `RAY_ADDRESS`, or else start a Ray that talks to this machine alone."""
    is_local = os.environ.get("RAY_ADDRESS", "local") == "local"
    private = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, it means loopback everywhere.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or _TOKEN,
    }
    with _environment(private if is_local else {}), tempfile.TemporaryDirectory() as home:
        import ray  # It reads those settings as it is imported.

        if is_local:
            _start_local_ray(ray, home)
        else:
            ray.init(logging_level=logging.ERROR)
        try:
            yield
        finally:
            ray.shutdown()


def _start_local_ray(ray: Any, home: str) -> None:
    # Even with reports off, Ray asks cloud metadata servers unless its home has this file.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    real_home = dict.fromkeys(("HOME", "USERPROFILE"), str(Path.home()))
    with _environment(dict.fromkeys(real_home, home)):
        ray.init(
            "local",
            num_cpus=available_cores() + 1,  # Else reading could wait for an actor's core.
            include_dashboard=False,
            logging_level=logging.ERROR,
            runtime_env={"env_vars": real_home},
        )


def split_on_ray(options: argparse.Namespace, chunker: Chunker, tagger: TagsChunks | None) -> int:
    """Split Parquet files into a new folder of them, and return the exit status."""
    if not (options.files and options.output):
        raise ValueError("--ray needs Parquet files or folders, and -o for a new folder")
    if options.encoding or options.jsonl or options.raw:
        raise ValueError("--ray reads Parquet, so it takes no --encoding, --jsonl or --raw")
    output = options.output.absolute()
    check_vacant(output)
    require("ray", "ray", "pyarrow")
    found = find_inputs(options.files, Selection(options.include, options.exclude))
    names = [file.name for file in found if not Path(file.name).name.startswith("_")]
    files = [str(Path(name).absolute()) for name in names if _is_usable(name, options.text_field)]
    if not files:
        raise ValueError(f"no input could be read, so {output} was not written")
    with ray_session(), whole_folder(output) as draft:
        import ray.data
        from ray.util.queue import Queue

        from bertchunker.distributed import split_dataset

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = sys.stderr.isatty()
        context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        errors = Queue(actor_options={"num_cpus": 0})
        fields = {name: getattr(options, name) for name in ("text_field", "id_field", "fields")}
        try:
            documents = ray.data.read_parquet(files, file_extensions=None, merge_schema=True)
            chunks = split_dataset(documents, chunker, tagger, on_error=errors.put, **fields)
            chunks.write_parquet(str(draft))
        except ray.exceptions.RayError as error:
            raise OSError(f"the Ray job failed: {str(error).splitlines()[-1]}") from error
        messages = errors.get_nowait_batch(errors.size())
    for message in dict.fromkeys(messages):  # Work that is repeated reports twice.
        report(message)
    return int(bool(messages) or len(files) < len(names))


def _is_usable(name: str, text_field: str) -> bool:
    from pyarrow import parquet

    try:
        if not is_regular(Path(name)):
            raise ValueError("it is no regular file")
        columns = parquet.read_schema(Path(name).absolute()).names
        if text_field not in columns:
            raise ValueError(f"there is no text column {text_field!r}, only {columns}")
    except (OSError, ValueError) as error:
        report(f"{name}: {error}")
        return False
    return True
