"""A LangChain `TextSplitter` over the core."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Literal, Self

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from bertchunker import Chunker
from bertchunker.chunking.cutting import UNLIMITED
from bertchunker.chunking.whitespace import restore_whitespace
from bertchunker.contextual import ContextChunk, split_with_context
from bertchunker.integration.batches import title_of
from bertchunker.integration.metadata import check_fields, chunk_metadata
from bertchunker.scoring.loading import ModelLike
from bertchunker.support.extras import require
from bertchunker.text.counters import TokenizerLike

_RECURSIVE_ONLY = {"separators", "separator", "is_separator_regex"}


class BertTextSplitter(TextSplitter):
    """Splits where the topic changes. Sizes are tokens, unless `length_function=len`.

    Args:
        length_function: Another name for `tokenizer`.
        keep_separator: Accepted and without effect: punctuation is always kept.
        add_start_index: Put each chunk's offset in its metadata as `start_index`.
        strip_whitespace: If off, chunks keep the white space around them as far as it fits.
        context: Put terms from around each chunk after its text, within the limit.
        metadata_fields: Which of `end`, `size`, `score` and `headings` to add to the metadata.

    The other arguments are those of `bertchunker.Chunker`.
    """

    def __init__(
        self,
        chunk_size: int | None = 256,
        chunk_overlap: int = 0,
        length_function: Callable[[str], int] | None = None,
        keep_separator: bool | Literal["start", "end"] = False,
        add_start_index: bool = False,
        strip_whitespace: bool = True,
        *,
        context: bool = False,
        metadata_fields: Collection[str] = (),
        sections: bool = True,
        min_size: int | None = None,
        tokenizer: TokenizerLike = None,
        model: ModelLike = None,
        threshold: float | None = None,
        selection: Literal["optimal", "greedy"] = "optimal",
        device: str | None = None,
        threads: int | None = None,
        **unknown: object,
    ) -> None:
        for name in unknown:
            reason = ": the model and the layout choose the cuts" if name in _RECURSIVE_ONLY else ""
            raise TypeError(f"BertTextSplitter takes no argument {name!r}{reason}")
        if length_function is not None and tokenizer is not None:
            raise ValueError("pass length_function or tokenizer, not both: each sets the counter")
        if context and not strip_whitespace:
            raise ValueError("context=True adds to the text, so it needs strip_whitespace=True")
        self._context = context
        self.chunker = Chunker(
            chunk_size,
            chunk_overlap,
            sections=sections,
            min_size=min_size,
            tokenizer=tokenizer if length_function is None else length_function,
            model=model,
            threshold=threshold,
            selection=selection,
            device=device,
            threads=threads,
        )
        self._metadata_fields = check_fields(metadata_fields)
        super().__init__(
            chunk_size or UNLIMITED,
            chunk_overlap,
            self._count,
            keep_separator,
            add_start_index,
            strip_whitespace,
        )

    @classmethod
    def from_huggingface_tokenizer(cls, tokenizer: Any, **kwargs: Any) -> Self:
        """Count with a transformers or tokenizers object, special tokens included."""
        return cls(tokenizer=tokenizer, **kwargs)

    @classmethod
    def from_tiktoken_encoder(
        cls,
        encoding_name: str = "gpt2",
        model_name: str | None = None,
        allowed_special: object = None,
        disallowed_special: object = "all",
        **kwargs: Any,
    ) -> Self:
        """Count with tiktoken. Special tokens in a text are always counted as plain text."""
        require("tiktoken", "tiktoken")
        import tiktoken

        name = tiktoken.encoding_name_for_model(model_name) if model_name else encoding_name
        return cls(tokenizer=f"tiktoken:{name}", **kwargs)

    def split_text(self, text: str) -> list[str]:
        """Return the texts of the chunks."""
        [chunks] = self._split([text], [{}])
        return [chunk.embedded_text for chunk in chunks]

    def create_documents(
        self, texts: Iterable[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        """Return a document per chunk, each with its own copy of its text's metadata."""
        if isinstance(texts, str | bytes):
            raise TypeError("create_documents takes a list of texts, not one text")
        texts = list(texts)
        if metadatas and len(metadatas) != len(texts):
            raise ValueError(f"there are {len(texts)} texts but {len(metadatas)} metadatas")
        metadatas = metadatas or [{}] * len(texts)
        documents = []
        for chunks, inherited in zip(self._split(texts, metadatas), metadatas, strict=True):
            for each in chunks:
                metadata = copy.deepcopy(inherited) if inherited else {}
                metadata |= chunk_metadata(each.chunk, self._metadata_fields)
                if self._add_start_index:
                    metadata["start_index"] = each.chunk.start
                documents.append(Document(each.embedded_text, metadata=metadata))
        return documents

    def _split(
        self, texts: list[str], metadatas: list[dict[Any, Any]]
    ) -> Iterator[list[ContextChunk]]:
        if self._context:
            yield from split_with_context(self.chunker, texts, list(map(title_of, metadatas)))
            return
        results = self.chunker.split_many(texts, headings="headings" in self._metadata_fields)
        for text, chunks in zip(texts, results, strict=True):
            if not self._strip_whitespace:
                chunks = restore_whitespace(self.chunker, text, chunks)
            yield [ContextChunk(chunk, "") for chunk in chunks]

    def _count(self, text: str) -> int:
        return self.chunker.count([text])[0]
