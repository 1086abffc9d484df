"""What both recipes promise, on every store that the docs name."""

import inspect
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from rigs import EMBEDDED, SIZE, LangChainRig, LlamaRig, found

from bertchunker import Chunker
from pdfs import write_pdf

KINDS = """memory memory-async chroma faiss faiss-records qdrant lancedb lancedb-records milvus
milvus-records plain-records postgres postgres-async llama-simple llama-chroma llama-qdrant"""


def version(word, sentences):
    return " ".join(f"The {word} is in crate number {n} of the hold." for n in range(sentences))


OLD, NEW, OTHER = version("cargo", 6), version("ballast", 3), version("rope", 2)


def chunks_of(*texts):
    return sorted(chunk.text for text in texts for chunk in Chunker(SIZE).split(text))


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


@pytest.fixture(scope="session")
def milvus(tmp_path_factory):
    return str(tmp_path_factory.mktemp("milvus") / "lite.db")


TWINS = "lancedb-records", "milvus-records"  # They differ little from the same stores without.
SLOW = pytest.mark.skipif(not os.environ.get("POSTGRES_BIN"), reason="`make test-stores` runs it")


@pytest.fixture(params=[pytest.param(k, marks=[SLOW] * (k in TWINS)) for k in KINDS.split()])
def rig(request, tmp_path):
    kind, server = request.param, request.param.split("-")[0]
    address = request.getfixturevalue(server) if server in ("postgres", "milvus") else None
    return (LlamaRig if server == "llama" else LangChainRig)(kind, tmp_path / "store", address)


class Killed(BaseException):
    """Like the end of the process, it lets no later call through."""


@contextmanager
def around_writes(rig, hook):
    """Call `hook` before and after each call that changes the store or its records."""

    def wrapped(method):
        def call(*arguments, **settings):
            hook()
            result = method(*arguments, **settings)
            hook()
            return result

        async def awaited(*arguments, **settings):
            hook()
            result = await method(*arguments, **settings)
            hook()
            return result

        return awaited if inspect.iscoroutinefunction(method) else call

    targets = [(rig.store, name) for name in rig.calls]
    targets += [(rig.records, name) for name in ("update", "delete_keys") if rig.records]
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in targets:
            patch.setattr(type(owner), name, wrapped(getattr(type(owner), name)))
        yield


def fails(rig, moment, error, work):
    """Do the work with a failure at one moment. Tell whether it lasted that long."""
    moments = count()

    def hook():
        if (now := next(moments)) == moment or (now > moment and error is Killed):
            raise error

    try:
        with around_writes(rig, hook):
            work()
    except error:
        return True
    return False


def test_collections_share_nothing(rig):
    other = rig.other_collection()
    rig.add({"report.pdf": OLD})
    other.add({"report.pdf": NEW})
    assert (found(rig), found(other)) == ({"report.pdf": [OLD]}, {"report.pdf": [NEW]})
    other.delete(["report.pdf"])
    assert (rig.chunks(), other.chunks()) == (chunks_of(OLD), [])


def test_nothing_of_an_old_version_is_left(rig):
    rig.delete(["never added"])
    rig.add({"b": OTHER})
    for text in OLD, NEW, version("tar", 150), "One chunk.", "", "Again. " * 40:
        rig.reopen()
        rig.add({"a": text})
        assert rig.chunks() == chunks_of(text, OTHER)
    rig.delete(["a"])
    assert rig.chunks() == chunks_of(OTHER)
    if rig.records:
        rig.delete(["b"])
        assert rig.records.list_keys() == []


@pytest.mark.parametrize("error", [ConnectionError, Killed])
def test_a_failed_replacement_leaves_a_whole_version_and_is_repaired(rig, error):
    for moment in count():
        rig.add({"a": OLD, "b": "One chunk."})
        if not fails(rig, moment, error, lambda: rig.add({"a": NEW, "b": OTHER})):
            break
        passages = found(rig)
        assert passages["a"] in ([OLD], [NEW]) and passages["b"] in (["One chunk."], [OTHER])
        rig.add({"a": NEW, "b": OTHER})
        assert rig.chunks() == chunks_of(NEW, OTHER)
    assert moment >= 6


def test_a_failed_first_add_or_deletion_is_repaired(rig):
    for moment in count():
        failed = fails(rig, moment, Killed, lambda: rig.add({"a": OLD}))
        rig.add({"a": OLD})
        assert rig.chunks() == chunks_of(OLD)
        fails(rig, moment, Killed, lambda: rig.delete(["a"]))
        rig.delete(["a"])
        assert rig.chunks() == []
        if not failed:
            break


def test_a_second_failure_on_another_version_still_leaves_one_whole(rig):
    for first, second in (1, 1), (1, 3), (3, 1), (3, 2), (3, 3):
        rig.add({"a": OLD})
        fails(rig, first, Killed, lambda: rig.add({"a": NEW}))
        fails(rig, second, Killed, lambda: rig.add({"a": OTHER}))
        assert found(rig)["a"] in ([OLD], [NEW], [OTHER])


def test_a_search_meanwhile_finds_one_version(rig):
    if getattr(rig, "loop", None):
        pytest.skip("the rig's loop is busy with the replacement")
    rig.add({"a": OLD})
    seen = []
    with around_writes(rig, lambda: seen.append(found(rig)["a"])):
        rig.add({"a": NEW})
    assert (seen[0], seen[-1]) == ([OLD], [NEW]) and all(s in ([OLD], [NEW]) for s in seen)


@pytest.mark.parametrize("is_old", [False, True])
def test_chunks_after_a_gap_are_deleted_too(rig, is_old):
    text = version("tar", 20)
    ids = rig.add_as_before("a", text) if is_old else rig.add({"a": text})
    rig.delete_by_hand([ids[0], *ids[4:8]])
    rig.delete(["a"])
    assert rig.chunks() == []


def test_what_the_last_release_stored_is_searched_replaced_and_deleted(rig):
    rig.add_as_before("a", OLD)
    rig.add_as_before("b", OTHER)
    rig.reopen()
    assert found(rig) == {"a": [OLD], "b": [OTHER]}
    assert rig.search(k=1, budget=200)[0][1] in chunks_of(OLD, OTHER)
    assert fails(rig, 3 if rig.records else 1, Killed, lambda: rig.add({"a": NEW}))
    assert found(rig) == {"a": [OLD], "b": [OTHER]}
    rig.add({"a": NEW})
    assert found(rig) == {"a": [NEW], "b": [OTHER]}
    rig.delete(["b"])
    assert rig.chunks() == chunks_of(NEW)


def test_a_passage_grows_within_its_section_and_has_its_tables_header(rig):
    header = "| Part | Price |\n|---|---|"
    rows = "\n".join(f"| valve {n} | {n}0 |" for n in range(30))
    rig.add({"a": f"# Hold\n\n{OLD}\n\n# Deck\n\n{version('sail', 5)}", "b": OTHER})
    if "plain" not in rig.kind:  # It cannot fetch neighbours.
        [(_, text, metadata)] = rig.search("cargo " * 9, k=1, budget=300)
        assert (text, metadata["headings"]) == (f"# Hold\n\n{OLD}", "Hold")
    rig.add({"a": f"{header}\n{rows}"})
    for _, text, _ in rig.search("valve 20 | 200", k=3, budget=120):
        assert text.startswith(f"{header}\n") and text.count("Price") == 1
        assert text.removeprefix(f"{header}\n") in rows


def test_sync_follows_a_folder(rig, tmp_path):
    (folder := tmp_path / "docs" / "inner").mkdir(parents=True)
    folder = folder.parent
    for name, text in {"a.md": OLD, "inner/b.txt": OTHER, "gone.txt": "Soon gone."}.items():
        (folder / name).write_text(text)
    assert rig.sync(rig.reader(folder)) == (3, 0, 0, 0)
    write_pdf(folder / "c.pdf", [["The first page ends here."], ["The second page is last."]])
    (elsewhere := tmp_path / "docs2").mkdir()
    (elsewhere / "d.txt").write_text("From elsewhere.")
    assert rig.sync(rig.reader(elsewhere)).added == rig.sync(rig.reader(folder)).added == 1
    cited = {Path(name).name: metadata for name, _, metadata in rig.search()}
    assert (cited["c.pdf"]["page"], cited["c.pdf"]["last_page"]) == (1, 2)
    assert "page" not in cited["a.md"] and "layout" not in str(cited)

    rig.reopen()
    EMBEDDED.clear()
    assert rig.sync(rig.reader(folder)) == (0, 0, 0, 4) and not EMBEDDED

    (folder / "gone.txt").unlink()
    (folder / "a.md").write_text(NEW)
    (folder / "c.pdf").write_text("%PDF-1.4 cut short")
    with pytest.warns(UserWarning, match="c.pdf"):
        assert rig.sync(reader := rig.reader(folder)) == (0, 1, 1, 1)
    assert list(reader.failed) == [str(folder / "c.pdf")] and sorted(EMBEDDED) == chunks_of(NEW)
    kept = found(rig)
    assert sorted(Path(name).name for name in kept) == ["a.md", "b.txt", "c.pdf", "d.txt"]

    folder.rename(tmp_path / "unmounted")
    for _ in "missing", "empty":
        with pytest.raises(OSError, match="docs"):
            rig.sync(rig.reader(folder))
        folder.mkdir(exist_ok=True)
    assert found(rig) == kept

    for settings in {"size": 20}, {"size": 20, "model": "two"}:
        rig.reopen(**settings)
        assert rig.sync(rig.reader(elsewhere)) == (0, 1, 0, 0)


def test_a_killed_sync_resumes(rig, tmp_path, monkeypatch):
    monkeypatch.setattr("bertchunker.integration.keeping._BATCH_FILES", 1)
    (folder := tmp_path / "docs").mkdir()
    for name, text in {"a.txt": OLD, "b.txt": NEW, "c.txt": OTHER}.items():
        (folder / name).write_text(text)
    moment = {"plain-records": 13}.get(rig.kind, 11 if rig.records else 5)  # after b's later chunks
    assert fails(rig, moment, Killed, lambda: rig.sync(rig.reader(folder)))
    (folder / "b.txt").unlink()
    EMBEDDED.clear()
    assert rig.sync(rig.reader(folder)) == (1, 0, 1, 1)
    assert (sorted(EMBEDDED), rig.chunks()) == (chunks_of(OTHER), chunks_of(OLD, OTHER))
