"""Splitting and tagging through each interface, by language, shape of input and counter."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

import llama_index.core
from langchain_core.documents import Document

from bertchunker import Chunker, Tagger
from bertchunker.evaluation import read_articles
from bertchunker.evaluation.rendering import MARKDOWN, render
from langchain_bertchunker import BertKeywordTransformer, BertTextSplitter
from llama_index_bertchunker import BertKeywordExtractor, BertNodeParser
from timing import megabytes, parser_for, seconds, short_texts, show, use_bundled_tiktoken

LENGTHS = {"en": 4_000_000, "ru": 2_200_000, "zh": 1_600_000}  # about 4 MB each
COUNTERS = {
    "built-in": (256, None),
    "tiktoken": (256, "tiktoken:cl100k_base"),
    "len": (1000, "len"),
}


def shapes(articles, language):
    texts, length = [], 0
    for article in Random(0).sample(articles, len(articles)):
        if article.lang == language and length < LENGTHS[language]:
            texts.append(render(article, MARKDOWN).text)
            length += len(texts[-1])
    return {"10,000 short": short_texts(texts), "ordinary": texts, "one huge": ["\n\n".join(texts)]}


def core(texts, size, tokenizer, tags, folder):
    def run():
        results = Chunker(size, tokenizer=tokenizer).split_many(texts)
        return list(Tagger().tag_many(results) if tags else results)

    return run


def langchain(texts, size, tokenizer, tags, folder):
    documents = [Document(text, metadata={"source": n}) for n, text in enumerate(texts)]
    split = BertTextSplitter(size, tokenizer=tokenizer).split_documents
    return lambda: (BertKeywordTransformer().transform_documents if tags else len)(split(documents))


def llama(texts, size, tokenizer, tags, folder):
    documents = [llama_index.core.Document(text=text) for text in texts]
    parser = BertNodeParser(size, tokenizer=tokenizer)
    return lambda: (BertKeywordExtractor() if tags else len)(parser(documents))


def command_line(texts, size, tokenizer, tags, folder):
    file = Path(folder, "texts.jsonl")
    file.write_text("\n".join(json.dumps({"text": t}, ensure_ascii=False) for t in texts), "utf-8")
    command = [sys.executable, "-m", "bertchunker", "split", file, "--chunk-size", str(size)]
    command += ["--tokenizer", tokenizer] * bool(tokenizer) + ["--tags"] * tags
    return partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)


INTERFACES = {"core": core, "LangChain": langchain, "LlamaIndex": llama, "command": command_line}

if __name__ == "__main__":
    options = parser_for(__doc__).parse_args()
    use_bundled_tiktoken()
    articles = read_articles(options.data / "corpus")
    inputs = {language: shapes(articles, language) for language in LENGTHS}
    del articles
    jobs = {name: (*counter, False) for name, counter in COUNTERS.items()}
    jobs["with tags"] = *COUNTERS["built-in"], True
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for language, shape in product(inputs, inputs["en"]):
            texts = inputs[language][shape]
            rows.append({"text": f"{language}, {shape}"})
            for name, job in jobs.items():
                core([texts[0][:5000]], *job, folder)()  # Only the command pays for loading.
                times = [seconds(make(texts, *job, folder), 1) for make in INTERFACES.values()]
                rows[-1][name] = " / ".join(f"{megabytes(texts) / time:.1f}" for time in times)
    show(f"MB/s: {' / '.join(INTERFACES)}", rows)
