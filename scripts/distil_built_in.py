"""Distil a model into the narrow one that ships. It takes about 45 minutes on one core.

    python scripts/distil_built_in.py DATA/corpus TEACHER OUTPUT

The teacher's folder is what `bertchunker train` writes.
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
import torch

from bertchunker.evaluation.corpus import hold_out, read_articles
from bertchunker.scoring.model_folder import read_table
from bertchunker.support.saved_folders import saved_folder
from bertchunker.training.architecture import known_loss
from bertchunker.training.examples import epoch_examples
from bertchunker.training.recipe import Recipe
from bertchunker.training.sentence_model import SentenceModel, load_network
from bertchunker.training.sentence_network import SentenceNetwork, Shape
from bertchunker.training.units import Units, describe

SHAPE, WINDOW, BATCH = Shape(64, 64, 2), 96, 2304
RENDERINGS, SHARDS, PASSES = 8, 32, 20
RATE, TRUTH, DROPPED = 4e-3, 0.15, 0.1
WORDS = slice(1996, 30522)  # the rows of the vocabulary that are no signs or letters


def rendering(articles, number, rarities):
    """Yield the articles in fresh forms, a shard at a time, which bounds the memory."""
    shuffled = Random(number).sample(articles, len(articles))
    for shard in range(SHARDS):
        dice = Random(number * SHARDS + shard)
        for example in epoch_examples(shuffled[shard::SHARDS], 1, Recipe(), {}, (), dice):
            yield describe(example, rarities)


@torch.no_grad()
def taught(teacher, units):
    """Give units the teacher's probabilities as their targets, mixed with the truth if known."""
    logits = torch.zeros_like(units.targets)
    for windows in units.shuffle(WINDOW, 8192, Random(0)):
        batch = units.take(windows)
        places = np.concatenate([np.arange(*window) for window in windows])
        logits[places] = teacher(batch)[batch.present]
    chances = logits.sigmoid()
    units.targets = chances.lerp(units.targets, TRUTH).where(~units.targets.isnan(), chances)
    return units


def fit(student, optimisers, renderings, commonest):
    peaks = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    for number in range(PASSES):
        units = renderings[number % RENDERINGS]
        batches = units.shuffle(WINDOW, BATCH, Random(number))
        for step, batch in enumerate(map(units.take, batches)):
            done = (number + step / len(batches)) / PASSES
            for group, peak in peaks:
                group["lr"] = peak * min(done / 0.04 + 0.01, (1 - done) / 0.7, 1)
            is_dropped = (
                torch.rand(batch.rows.shape) < DROPPED
            )  # Else it learns the corpus by heart.
            batch = batch._replace(rows=batch.rows.masked_fill(is_dropped, commonest))
            student.zero_grad()
            losses = known_loss(student(batch), batch.targets)
            ((losses[..., 0] + 0.5 * losses[..., 1]).sum() / batch.present.sum()).backward()
            torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            for optimiser in optimisers:
                optimiser.step()
        print(f"pass {number + 1} of {PASSES}", flush=True)


if __name__ == "__main__":
    corpus, folder, output = map(Path, sys.argv[1:])
    torch.manual_seed(0)
    articles, _ = hold_out(read_articles(corpus), 0.1)
    teacher, rarities = load_network(folder).eval(), read_table(folder)[1]
    renderings = [
        taught(teacher, Units(rendering(articles, n, rarities))) for n in range(RENDERINGS)
    ]
    table = teacher.table.detach()
    table = table @ torch.linalg.svd(table[WORDS], full_matrices=False).Vh[: SHAPE.embedding].T
    student = SentenceNetwork(SHAPE, 2 * table / table.std(), torch.tensor(rarities))
    model = SentenceModel(student)
    fit(student, model.optimisers(RATE), renderings, int(rarities.argmin()))
    with saved_folder(output) as draft:
        model.save(draft)
