"""The paths that users take, through LangChain, each beside its fastest peer in the same run."""

from functools import partial
from pathlib import Path
from statistics import median

from chonkie import RecursiveChunker
from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter
from tokenizers import Tokenizer

import peers
from bertchunker.evaluation import read_keyword_texts
from langchain_bertchunker import BertKeywordTransformer, BertTextSplitter
from timing import megabytes, parser_for, retrieval_texts, seconds, show, use_bundled_tiktoken

LIMIT = 256
XLM_R = "FacebookAI/xlm-roberta-base"


def ours(documents, tags=False, **settings):
    chunks = BertTextSplitter(LIMIT, **settings).split_documents(documents)
    return BertKeywordTransformer().transform_documents(chunks) if tags else chunks


def chonkie(documents, tokenizer=peers.WORDPIECE):
    """A new chunker remembers no count. Its chunks become documents too."""
    split = RecursiveChunker(tokenizer, chunk_size=LIMIT).chunk
    return [
        Document(chunk.text, metadata=dict(each.metadata))
        for each in documents
        for chunk in split(each.page_content)
    ]


def langchain(documents):
    make = RecursiveCharacterTextSplitter.from_tiktoken_encoder
    return make("cl100k_base", chunk_size=LIMIT, chunk_overlap=0).split_documents(documents)


def contests(data, site):
    prose = retrieval_texts(data)
    markdown = [file.read_text(encoding="utf-8") for file in sorted(site.rglob("*.md*"))]
    russian = [each.text for each in read_keyword_texts(data / "keywords" / "ru_ng.jsonl.xz")]
    xlm_r = partial(chonkie, tokenizer=Tokenizer.from_pretrained(XLM_R))
    return {
        "prose": (prose, ours, chonkie),
        "Markdown": (markdown, ours, chonkie),
        "Russian": (russian, ours, chonkie),
        "tags": (prose, partial(ours, tags=True), chonkie),
        "XLM-R": (prose, partial(ours, tokenizer=XLM_R), xlm_r),
        "tiktoken": (prose, partial(ours, tokenizer="tiktoken:cl100k_base"), langchain),
        "threads": (prose, ours, partial(ours, threads=1)),
    }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("site", type=Path, help="a folder of Markdown pages")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    use_bundled_tiktoken()
    rows = []
    for name, (texts, *runs) in contests(options.data, options.site).items():
        if name in (options.only or [name]):
            documents = [Document(text, metadata={"source": n}) for n, text in enumerate(texts)]
            for run in runs:
                run([Document(texts[0][:5000])])  # Loading is not timed.
            times = [
                [seconds(partial(run, documents), 1) for run in runs]
                for _ in range(options.repeats)
            ]
            own, peer = (megabytes(texts) / median(each) for each in zip(*times, strict=True))
            ratio = median(theirs / mine for mine, theirs in times)
            row = {"path": name, "MB": f"{megabytes(texts):.1f}", "ours": f"{own:.2f}"}
            rows.append(row | {"peer": f"{peer:.2f}", "ratio": f"{ratio:.2f}x"})
    show(f"MB/s at chunk_size={LIMIT}, as the median of {options.repeats} pairs of runs", rows)
