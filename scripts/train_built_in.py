"""Train the built-in model on a GPU: a large teacher, and then the small network that imitates it.

    python scripts/train_built_in.py teach DATA/corpus WORK
    python scripts/train_built_in.py distil WORK OUTPUT

The teacher is the same network on top of MiniLM's token states, so it reads word order too. It
labels several renderings of the corpus, which `distil` then learns from, for a set time.
"""

import argparse
import multiprocessing
import os
import time
from itertools import chain, count
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional
from transformers import BertModel

from bertchunker.evaluation.boundaries import average_precision
from bertchunker.evaluation.corpus import hold_out, read_articles
from bertchunker.evaluation.rendering import ONE_LINE, render
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.scoring.model_folder import read_table
from bertchunker.support.saved_folders import saved_folder
from bertchunker.text.wordpiece import BUILT_IN_FOLDER, built_in_wordpiece
from bertchunker.training.architecture import known_loss
from bertchunker.training.examples import epoch_examples, label
from bertchunker.training.recipe import Recipe
from bertchunker.training.sentence_model import SentenceModel, new_table
from bertchunker.training.sentence_network import Encoder, SentenceNetwork, Shape
from bertchunker.training.units import Units, describe

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RARITIES = read_table(BUILT_IN_FOLDER)[1]  # They depend on the corpus alone.
WINDOW, TOKENS, SHARDS = 96, 256, 32
TRAINING = []  # Forked workers read it.


class Teacher(SentenceNetwork):
    def __init__(self, bert):
        words = bert.embeddings.word_embeddings.weight.detach()
        super().__init__(Shape(128, 256, 3), new_table(words, 128), torch.tensor(RARITIES))
        self.bert, self.encoder = bert, Encoder(Shape(128 + words.shape[1], 256, 3))

    def vectors(self, batch):
        counts = batch.row_counts.flatten()
        is_token = batch.rows < built_in_wordpiece().size
        ids, units = batch.rows[is_token], torch.repeat_interleave(counts)[is_token]
        lines = functional.pad(ids, (0, -len(ids) % TOKENS)).view(-1, TOKENS)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            states = self.bert(lines)[0].flatten(0, 1)[: len(ids)].float()
        sums = states.new_zeros(len(counts), states.shape[1]).index_add(0, units, states)
        ends = units.bincount(minlength=len(counts)).cumsum(0)
        starts = functional.pad(ends[:-1], (1, 0))
        cues = torch.stack((starts, starts + 1, starts + 2, ends - 1), 1).clamp(0, len(ids) - 1)
        read = torch.cat((sums[:, None], states[cues]), 1).unflatten(0, batch.kinds.shape)
        parts = super().vectors(batch), read
        means = torch.cat([functional.normalize(part[:, :, :1], dim=-1) for part in parts], -1)
        return torch.cat((means, torch.cat(parts, -1)[:, :, 1:]), 2)


def render_shard(number):
    """Render one shard of the training articles in fresh forms. Each pass has other shards."""
    articles = Random(number // SHARDS).sample(TRAINING, len(TRAINING))[number % SHARDS :: SHARDS]
    examples = epoch_examples(articles, 1, Recipe(), {}, (), Random(number))
    return [describe(example, RARITIES) for example in examples]


def logits_of(network, units):
    network.eval()
    logits = torch.zeros_like(units.targets)
    with torch.no_grad():
        for windows in units.shuffle(WINDOW, 8192, Random(0)):
            batch = units.take(windows)
            places = np.concatenate([np.arange(*window) for window in windows])
            logits[places] = network(batch)[batch.present]
    network.train()
    return logits


def report(name, network, dev):
    known = ~dev.targets[:, 0].isnan()
    truth, logits = (
        each[known, 0].cpu().numpy() for each in (dev.targets, logits_of(network, dev))
    )
    print(f"{name}: dev average precision {average_precision(truth > 0, logits):.4f}", flush=True)


def fit(network, optimisers, steps, dropped=0.0):
    """Take a step for each batch. It comes with the share of the run that is done."""
    peaks = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    for done, batch in steps:
        for group, peak in peaks:
            group["lr"] = peak * max(0, min(done / 0.04 + 0.01, (1 - done) / 0.7, 1))
        if dropped:  # Else the table would learn the corpus by heart.
            is_dropped = torch.rand(batch.rows.shape, device=DEVICE) < dropped
            batch = batch._replace(rows=batch.rows.masked_fill(is_dropped, int(RARITIES.argmin())))
        network.zero_grad()
        losses = known_loss(network(batch), batch.targets)
        ((losses[..., 0] + 0.5 * losses[..., 1]).sum() / batch.present.sum()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.step()


def timed_steps(name, network, passes, dev, seconds, size, most_passes):
    start = time.monotonic()
    for number, units in enumerate(passes):
        batches = units.shuffle(WINDOW, size, Random(number))
        for step, windows in enumerate(batches):
            done = (number + step / len(batches)) / most_passes
            if (done := max(done, (time.monotonic() - start) / seconds)) >= 1:
                return report(f"{name}, at last, in pass {number + 1}", network, dev)
            yield done, units.take(windows)
        if number < 3 or number % 8 == 7:
            report(f"{name}, pass {number + 1}", network, dev)


def teach(options):
    training, validation = hold_out(read_articles(options.corpus), 0.1)
    TRAINING[:] = training
    pool = multiprocessing.get_context("fork").Pool(max(1, len(os.sched_getaffinity(0)) - 2))
    shards = pool.imap(render_shard, range(SHARDS * (3 + options.renderings)))
    passes = (
        Units(chain.from_iterable(next(shards) for _ in range(SHARDS)), DEVICE) for _ in count()
    )
    held_out = (label(render(each, ONE_LINE)) for each in validation if each.has_sections)
    dev = Units((describe(example, RARITIES) for example in held_out), DEVICE)

    bert = BertModel.from_pretrained(options.encoder, add_pooling_layer=False).float()
    teacher = Teacher(bert).to(DEVICE)
    optimisers = SentenceModel(teacher).optimisers(1.5e-3)
    optimisers.append(torch.optim.AdamW(bert.parameters(), 1.5e-4, fused=True))
    options.work.mkdir(exist_ok=True)
    words = bert.embeddings.word_embeddings.weight.detach().cpu().clone()
    torch.save({"dev": vars(dev), "words": words}, options.work / "start")
    fit(teacher, optimisers, timed_steps("teacher", teacher, passes, dev, options.seconds, 1536, 2))
    for number, units in zip(range(options.renderings), passes, strict=False):
        torch.save((vars(units), logits_of(teacher, units)), options.work / f"{number}.pt")
        print(f"labelled rendering {number + 1}", flush=True)


def units_of(state):
    units = Units.__new__(Units)
    vars(units).update(state)
    return units


def distil(options):
    start = torch.load(options.work / "start", weights_only=False)
    renderings = []
    for file in sorted(options.work.glob("*.pt")):
        state, logits = torch.load(file, weights_only=False)
        truth, taught = state["targets"], logits.sigmoid()
        state["targets"] = taught.lerp(truth, options.truth).where(~truth.isnan(), taught)
        renderings.append(units_of(state))
    shape = Shape(*options.shape)
    table = new_table(start["words"], shape.embedding)
    student = SentenceNetwork(shape, table, torch.tensor(RARITIES)).to(DEVICE)
    model = SentenceModel(student)
    passes = (renderings[number % len(renderings)] for number in count())
    run = units_of(start["dev"]), options.seconds, 4096, options.passes
    steps = timed_steps(options.output.name, student, passes, *run)
    fit(student, model.optimisers(options.rate), steps, options.dropped)
    student.cpu()
    torch.save(student.state_dict(), options.work / f"{options.output.name}.student")
    with saved_folder(options.output) as folder:
        model.save(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    first, second = commands.add_parser("teach"), commands.add_parser("distil")
    first.add_argument("corpus", type=Path)
    first.add_argument("work", type=Path)
    first.add_argument("--encoder", default=MINILM)
    first.add_argument("--renderings", type=int, default=10)
    first.add_argument("--seconds", type=float, default=200, help="the most for the teacher")
    first.set_defaults(run=teach)
    second.add_argument("work", type=Path)
    second.add_argument("output", type=Path)
    second.add_argument("--shape", type=int, nargs="+", default=[], help="as in bertchunker.json")
    second.add_argument("--truth", type=float, default=0.15, help="its weight beside the teacher")
    second.add_argument("--dropped", type=float, default=0.1, help="the share of rows left out")
    second.add_argument("--rate", type=float, default=3e-3)
    second.add_argument("--passes", type=int, default=40)
    second.add_argument("--seconds", type=float, default=400, help="the most")
    second.set_defaults(run=distil)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.backends.cuda.matmul.allow_tf32 = True
    options.run(options)
