"""The loop of bert-chunker-3.5, written plainly from its description and sharing no code with ours.

It is the baseline of the benchmarks, and the reference of the tests.
"""

import torch

CORE, CONTEXT = 410, 50


def token_scores(model, tokenizer, ids):
    """Score each token: fp32 torch, one window per call."""
    after = CORE - len(ids) % CORE + CONTEXT
    padded = [tokenizer.unk_token_id] * CONTEXT + ids + [tokenizer.unk_token_id] * after
    scores = []
    for start in range(0, len(padded) - 2 * CONTEXT, CORE):
        inner = padded[start : start + CORE + 2 * CONTEXT]
        window = torch.tensor([[tokenizer.cls_token_id, *inner, tokenizer.sep_token_id]])
        with torch.no_grad():
            logits = model(input_ids=window.to(model.device)).logits[0, 1 + CONTEXT : -1 - CONTEXT]
        scores += (logits[:, 1] - logits[:, 0]).tolist()
    return scores[: len(ids)]


def greedy_cuts(scores, limit, candidates=None):
    """Return the tokens that start a chunk, after the first."""
    cuts = [0]
    while len(scores) - cuts[-1] > limit:
        reach = range(cuts[-1] + 1, cuts[-1] + limit + 1)
        allowed = [token for token in reach if candidates is None or token in candidates]
        cuts.append(max(allowed, key=lambda token: (scores[token], token)))
    return cuts[1:]


def split(model, tokenizer, text, limit):
    encoding = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    cuts = greedy_cuts(token_scores(model, tokenizer, encoding["input_ids"]), limit)
    starts = [0, *(encoding["offset_mapping"][token][0] for token in cuts)]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
