"""Each adapter beside the stock splitter, through the same framework call and the same counter."""

from functools import partial

import llama_index.core
import tiktoken
from langchain_core.documents import Document

import peers
from langchain_bertchunker import BertTextSplitter
from llama_index_bertchunker import BertNodeParser
from timing import parser_for, retrieval_texts, seconds, short_texts, show, use_bundled_tiktoken

LIMIT = 256


def contests():
    """Yield the framework, the counter's name, the stock splitter and ours."""
    use_bundled_tiktoken()
    encoding = tiktoken.get_encoding("cl100k_base")
    counters = {
        "WordPiece, ours built in": (peers.tokens, None),
        "WordPiece, one callable for both": (peers.tokens, peers.tokens),
        "tiktoken": (encoding.encode_ordinary, encoding),
    }
    for name, (tokens, ours) in counters.items():
        stock = peers.langchain(LIMIT, lambda text, tokens=tokens: len(tokens(text)))
        yield "LangChain", name, stock, BertTextSplitter(LIMIT, tokenizer=ours)
        yield (
            "LlamaIndex",
            name,
            peers.llama_index(LIMIT, tokens),
            BertNodeParser(LIMIT, tokenizer=ours),
        )
    yield "LangChain", "len", peers.langchain(1000, len), BertTextSplitter(1000, tokenizer=len)


def time_call(framework, splitter, texts, repeats):
    if framework == "LangChain":
        call, documents = splitter.split_documents, list(map(Document, texts))
    else:
        call = splitter.get_nodes_from_documents
        documents = [llama_index.core.Document(text=text) for text in texts]
    call(documents[:1])
    return seconds(partial(call, documents), repeats)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    inputs = {
        "5 long": retrieval_texts(options.data, ["chroma"]),
        "10,000 short": short_texts(retrieval_texts(options.data)),
    }
    rows = []
    for framework, counter, *splitters in contests():
        rows.append({"framework": framework, "counter": counter})
        for name, texts in inputs.items():
            stock, ours = (time_call(framework, each, texts, options.repeats) for each in splitters)
            rows[-1][name] = f"{stock / ours:.2f}x ({ours:.2f} s)"
    show("The stock splitter's time over ours (and ours)", rows)
