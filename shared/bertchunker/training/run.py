"""A whole training run: one model, an ensemble, or an ensemble and the model that it teaches."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

import torch

from bertchunker.evaluation.boundaries import ranking_quality
from bertchunker.evaluation.corpus import Article, hold_out, read_articles
from bertchunker.evaluation.rendering import ONE_LINE, render
from bertchunker.networks.loop import Loop, Member, fit_members
from bertchunker.networks.word_edits import find_synonyms
from bertchunker.scoring.loading import ENSEMBLE_FILE, load_scorer
from bertchunker.scoring.model_folder import FORMAT_VERSION
from bertchunker.support.files import StrPath, check_vacant, whole_folder
from bertchunker.support.fingerprints import hash_texts
from bertchunker.support.saved_folders import saved_folder, write_json
from bertchunker.training.architecture import Architecture
from bertchunker.training.examples import epoch_examples
from bertchunker.training.recipe import Recipe
from bertchunker.training.sentence_model import open_sentence_model
from bertchunker.training.token_model import TokenModel

logger = logging.getLogger(__name__)


def train(data: StrPath | Iterable[StrPath], output: StrPath, recipe: Recipe | None = None) -> Path:
    """Train a boundary model on documents whose headings mark their sections.

    Args:
        data: Markdown, text or corpus JSONL files, or folders of them.
        output: The new model folder. It appears only when it is complete. Until then the work lies
            in `<output>.partial`, from which the same call resumes.
        recipe: The settings. By default the built-in model is trained further.

    Returns:
        The folder, for `Chunker(model=...)`.

    Raises:
        FileExistsError: `output` exists, or the unfinished run has other data or settings.
        ValueError: Under two documents have sections, the base is unusable, or training diverged.
    """
    recipe, output = recipe or Recipe(), Path(output).absolute()
    check_vacant(output)
    articles = read_articles(data)
    training, validation = hold_out(articles, recipe.validation_share)
    if not all(any(article.has_sections for article in part) for part in (training, validation)):
        raise ValueError(
            "training needs at least two documents with headings between their sections, one of "
            f"them for validation; found {sum(article.has_sections for article in articles)}"
        )
    work = _open_work_folder(output, recipe, articles)

    try:
        _train_into(output, work, recipe, training, validation)
    except Exception:
        # With nothing to resume, the folder would only stand in the way of corrected settings.
        if len(list(work.iterdir())) == 1:
            shutil.rmtree(work)
        raise
    shutil.rmtree(work)
    return output


def _train_into(
    output: Path, work: Path, recipe: Recipe, training: list[Article], validation: list[Article]
) -> None:
    distils = recipe.distil or bool(recipe.teachers)

    def fit_member(member: Member) -> Path:
        return _fit(recipe, member, training, validation, (), work / f"member-{member.number + 1}")

    def fit_model(member: Member) -> Path:
        teachers: list[StrPath] = [*recipe.teachers, *members]
        return _fit(recipe, member, training, validation, teachers, work / "model")

    members: list[Path] = []
    if recipe.members > 1 or (distils and not recipe.teachers):
        members += fit_members(replace(recipe, seed=recipe.seed + 1), fit_member)
    if distils or not members:
        [model] = fit_members(replace(recipe, members=1), fit_model)
        with whole_folder(output) as folder:
            shutil.copytree(model, folder, dirs_exist_ok=True)
    else:
        with saved_folder(output) as folder:
            names = [shutil.copytree(member, folder / member.name).name for member in members]
            write_json(folder / ENSEMBLE_FILE, {"format_version": FORMAT_VERSION, "members": names})


def _open_work_folder(output: Path, recipe: Recipe, articles: list[Article]) -> Path:
    digest = hash_texts(map(repr, [recipe, *articles]))
    work = output.with_name(f"{output.name}.partial")
    mark = work / f"run-{digest}"
    if not work.exists():
        with whole_folder(work) as folder:
            (folder / mark.name).touch()
    if not mark.exists():
        raise FileExistsError(
            f"{work} holds a run with other data or settings; repeat that run to finish it, "
            "or remove the folder"
        )
    return work


def _fit(
    recipe: Recipe,
    member: Member,
    training: list[Article],
    validation: list[Article],
    teacher_names: Sequence[StrPath],
    folder: Path,
) -> Path:
    if folder.exists():
        return folder
    logger.info("%s: %d documents, %d to validate", folder.name, len(training), len(validation))
    recipe = replace(recipe, seed=member.seed, epochs=member.epochs)
    model: Architecture = (
        open_sentence_model(recipe.base, training)
        if recipe.architecture == "sentence"
        else TokenModel(recipe.base)
    )
    with torch.random.fork_rng(devices=[]):  # Only a teacher's first load would draw numbers.
        teachers = [load_scorer(name) for name in teacher_names]
    synonyms = find_synonyms(*model.word_vectors()) if recipe.word_edits else {}
    held_out, length = [], 0
    for article in Random(0).sample(validation, len(validation)):
        if article.has_sections and length < model.validation_length:
            held_out.append(render(article, ONE_LINE))
            length += len(held_out[-1].text)

    def batches(epoch: int, share: float) -> Sequence[object]:
        random = Random(f"{recipe.seed}/{epoch}")
        examples = epoch_examples(training, share, recipe, synonyms, teachers, random)
        return model.batches(examples, random)

    learning_rate = (recipe.learning_rate or model.learning_rate) * member.rate_factor
    scores = Loop(
        model.network,
        model.optimisers(learning_rate),
        batches,
        model.loss,
        lambda: ranking_quality(model.scorer(), held_out),
        folder.with_suffix(".safetensors"),
    ).run(recipe.epochs, recipe.patience)

    # Paths would tell of the machine, so only their last part is recorded.
    settings = asdict(recipe) | {
        "base": recipe.base and Path(recipe.base).name,
        "teachers": [Path(name).name for name in teacher_names],
        "learning_rate": learning_rate,
    }
    record = {"recipe": settings, "validation_average_precision": scores}
    with saved_folder(folder) as draft:
        model.save(draft)
        write_json(draft / "training.json", record)
    return folder
