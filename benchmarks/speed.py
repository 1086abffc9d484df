"""Our speed beside that of other splitters, each in its fastest ordinary set-up.

We, chonkie and semchunk all remember counts. So each pair of runs has a process of its own, which
has loaded both sides on a little other text, and has never seen the text that is timed.
To time another release, put it on PYTHONPATH.
"""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from huggingface_hub import hf_hub_download
from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter

import bertchunker
import peers
from bertchunker.evaluation import read_keyword_texts
from bertchunker.networks.sentence_encoder import MINILM
from langchain_bertchunker import BertKeywordTransformer, BertTextSplitter
from timing import (
    RETRIEVAL_SETS,
    megabytes,
    parser_for,
    retrieval_texts,
    seconds,
    short_texts,
    show,
    use_bundled_tiktoken,
)

LIMIT = 256
XLM_R = "FacebookAI/xlm-roberta-base"
TIKTOKEN = "cl100k_base"
WARM_UP_TEXTS = 8  # about 50 kB


class Contest(NamedTuple):
    """The name of some texts, and what sets up each side: it returns a function of documents."""

    texts: str
    ours: Callable
    peer: Callable


def ours(limit=LIMIT, **settings):
    return BertTextSplitter(limit, **settings).split_documents


def ours_one_by_one():
    split = ours()
    return lambda documents: [chunk for each in documents for chunk in split([each])]


def ours_with_tags():
    split, tag = ours(), BertKeywordTransformer().transform_documents
    return lambda documents: tag(split(documents))


def as_documents(split):
    """A splitter from outside LangChain has to make documents too."""
    return lambda documents: [
        Document(getattr(chunk, "text", chunk), metadata=dict(each.metadata))
        for each in documents
        for chunk in split(each.page_content)
    ]


def chonkie(name=None):
    file = hf_hub_download(name, "tokenizer.json") if name else peers.WORDPIECE_FILE
    return as_documents(peers.chonkie(LIMIT, peers.fastest_tokenizer(file)))


def chonkie_semantic():
    return as_documents(peers.chonkie_semantic(LIMIT))


def semchunk():
    return as_documents(peers.semchunk_splitter(LIMIT, peers.fastest_tokenizer().count_tokens))


def recursive(limit=LIMIT, count=None):
    return peers.langchain(limit, count or peers.fastest_tokenizer().count_tokens).split_documents


def recursive_on_tiktoken():
    make = RecursiveCharacterTextSplitter.from_tiktoken_encoder
    return make(TIKTOKEN, chunk_size=LIMIT, chunk_overlap=0).split_documents


def published_loop():
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    import published

    model = AutoModelForTokenClassification.from_pretrained(MINILM).eval()
    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    return as_documents(partial(published.split, model, tokenizer, limit=LIMIT - 2))


def node_parser(is_ours, on_tiktoken):
    import llama_index.core

    from llama_index_bertchunker import BertNodeParser

    if is_ours:
        parser = BertNodeParser(LIMIT, tokenizer=TIKTOKEN if on_tiktoken else None)
    else:  # Its own counter is tiktoken. Of a count, it takes only the length.
        count = peers.fastest_tokenizer().count_tokens
        parser = peers.llama_index(LIMIT, None if on_tiktoken else lambda text: range(count(text)))
    return lambda documents: parser.get_nodes_from_documents(
        [llama_index.core.Document(text=each.page_content) for each in documents]
    )


ours_on_tiktoken = partial(ours, tokenizer=TIKTOKEN)
STOCK = {
    "LangChain, WordPiece": (ours, recursive),
    "LangChain, tiktoken": (ours_on_tiktoken, recursive_on_tiktoken),
    "LangChain, len": (partial(ours, 1000, tokenizer=len), partial(recursive, 1000, len)),
    "LlamaIndex, WordPiece": [partial(node_parser, is_ours, False) for is_ours in (True, False)],
    "LlamaIndex, tiktoken": [partial(node_parser, is_ours, True) for is_ours in (True, False)],
}
PARTS = {
    "usual": {
        "prose / chonkie": Contest("prose", ours, chonkie),
        "Markdown / chonkie": Contest("Markdown", ours, chonkie),
        "one document in each call / chonkie": Contest("prose", ours_one_by_one, chonkie),
        "XLM-R / chonkie with it": Contest(
            "prose", partial(ours, tokenizer=XLM_R), partial(chonkie, XLM_R)
        ),
        "cuts and tags / chonkie's cuts": Contest("prose", ours_with_tags, chonkie),
        "prose / chonkie, semantic": Contest("prose", ours, chonkie_semantic),
        "tiktoken / LangChain with it": Contest("prose", ours_on_tiktoken, recursive_on_tiktoken),
    },
    "others": {
        "Russian / chonkie": Contest("Russian", ours, chonkie),
        "prose / semchunk": Contest("prose", ours, semchunk),
        "sample / the published loop": Contest("sample", ours, published_loop),
        "two threads / one": Contest("prose", partial(ours, threads=2), partial(ours, threads=1)),
    },
    "counters": {
        f"{name} / built in": Contest("prose", partial(ours, tokenizer=name), ours)
        for name in (MINILM, XLM_R, TIKTOKEN)
    },
    "stock": {
        f"{name}, {texts} / its own": Contest(texts, *sides)
        for name, sides in STOCK.items()
        for texts in ("prose", "short")
    },
}


def read_texts(data, site):
    prose = retrieval_texts(data)
    return {
        "prose": prose,
        "short": short_texts(prose),
        # The published loop would need minutes for all of it, and its cost per token is constant.
        "sample": [retrieval_texts(data, [name])[0][:40_000] for name in RETRIEVAL_SETS],
        "Markdown": [file.read_text(encoding="utf-8") for file in sorted(site.rglob("*.md*"))],
        "Russian": [each.text for each in read_keyword_texts(data / "keywords" / "ru_ng.jsonl.xz")],
    }


def time_pair(contest, warm_up, texts, ours_first, clock):
    """Return our seconds and the peer's."""
    documents = [Document(text, metadata={"source": n}) for n, text in enumerate(texts)]
    order = 1 if ours_first else -1
    runs = [set_up() for set_up in contest[1:][::order]]
    for run in runs:
        run(list(map(Document, warm_up)))
    return [seconds(partial(run, documents), 1, clock) for run in runs][::order]


def compare(contest, warm_up, texts, repeats, clock):
    times = []
    for repeat in range(repeats):
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            pair = fresh.submit(time_pair, contest, warm_up, texts, repeat % 2, clock)
            times.append(pair.result())
    own, peer = (megabytes(texts) / median(each) for each in zip(*times, strict=True))
    ratios = sorted(theirs / mine for mine, theirs in times)
    return {
        "MB": f"{megabytes(texts):.1f}",
        "our MB/s": f"{own:.2f}",
        "peer's": f"{peer:.2f}",
        "ratio": f"{median(ratios):.2f}x",
        "range": f"{ratios[0]:.2f} to {ratios[-1]:.2f}",
    }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("site", type=Path, help="a folder of Markdown pages")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["usual"])
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose names hold these words")
    parser.add_argument("--cpu", action="store_true", help="count processor time, of all threads")
    options = parser.parse_args()
    use_bundled_tiktoken()
    inputs = read_texts(options.data, options.site)
    warm_up = retrieval_texts(options.data, ["selqa_dev"])[:WARM_UP_TEXTS]
    clock = time.process_time if options.cpu else time.perf_counter
    print(f"bertchunker from {Path(bertchunker.__file__).parent}")
    print(f"The static model of chonkie's semantic chunker is {peers.static_model()}")
    for part in options.parts:
        rows = [
            {"ours / peer": name}
            | compare(contest, warm_up, inputs[contest.texts], options.repeats, clock)
            for name, contest in PARTS[part].items()
            if any(word in name for word in options.only)
        ]
        show(f"At chunk_size={LIMIT}, as the median of {options.repeats} pairs of runs", rows)
