"""A LangChain `TextSplitter` over the core."""

import copy
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, Literal, Self

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from bertchunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.contextual import ContextChunk
from bertchunker.integration.framework_embedders import settings_for
from bertchunker.integration.metadata import (
    JOINING_FIELDS,
    LAST_PAGE,
    LAYOUT,
    check_fields,
    chunk_metadata,
    copy_metadata,
    make_room,
)
from bertchunker.integration.pages import Joined, split_joined, texts_to_cut
from bertchunker.scoring.loading import ModelLike
from bertchunker.support.checks import require
from bertchunker.text.counters import TokenizerLike
from langchain_bertchunker.origins import ORIGIN, WRITTEN, own_keys

_RECURSIVE_ONLY = {"separators", "separator", "is_separator_regex"}


class BertTextSplitter(TextSplitter):
    """Splits where the topic changes. Sizes are tokens, unless `length_function=len`.

    Args:
        length_function: Another name for `tokenizer`.
        keep_separator: Accepted and without effect: punctuation is always kept.
        add_start_index: Put each chunk's offset in its metadata as `start_index`.
        strip_whitespace: If off, chunks keep the white space around them as far as it fits.
        context: Put each chunk's title, heading path and table header after its text, within
            the limit.
        join_pages: Cut a loader's one document per page as one text. A chunk gets the metadata of
            its first page, and `last_page`. Offsets then count in the joined text.
        metadata_fields: Which of `end`, `size`, `score`, `headings`, `space_before` and
            `table_header` to add to the metadata. A key of the same name moves to `input_end`.

    The other arguments are those of `bertchunker.Chunker`.

    Raises:
        TypeError: An argument is unknown, or of the wrong type.
        ValueError: A setting is out of range, or contradicts another.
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
        join_pages: bool = False,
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
        self._context, self._join_pages = context, join_pages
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
    def for_embedder(cls, embedder: Any, **settings: Any) -> Self:
        """Make a splitter whose chunks an embedder reads whole.

        Args:
            embedder: LangChain's `HuggingFaceEmbeddings` or `OpenAIEmbeddings`, or anything that
                `Chunker.for_embedder` takes.
            **settings: The other arguments. `chunk_size` defaults to 256, or less if need be.

        Returns:
            A splitter that counts with the embedder's tokenizer.

        Raises:
            TypeError: What the embedder reads cannot be told.
            ValueError: `chunk_size` is more than it reads, or another counter is given.
        """
        return cls(**settings_for(embedder, settings))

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
        """Return the texts of the chunks, each with its context if `context` is on."""
        [chunks] = self._split(texts_to_cut([text], [{}], False), [{}])
        return [chunk.embedded_text for chunk in chunks]

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        """Do as `create_documents` does, with the documents' texts and metadata."""
        documents, keys = list(documents), [*self._metadata_fields, *[LAST_PAGE] * self._join_pages]
        metadatas = [
            make_room(each.metadata, (), own_keys(each, keys)) if keys else each.metadata
            for each in documents
        ]
        return self.create_documents([each.page_content for each in documents], metadatas)

    def create_documents(
        self, texts: Iterable[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        """Cut texts into documents.

        Args:
            texts: The texts.
            metadatas: The metadata of each.

        Returns:
            A document for each chunk, in order, with no id and its own copy of the metadata.

        Raises:
            TypeError: `texts` is one string, or holds something else than strings.
            ValueError: There is not one `metadatas` entry for each text.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("create_documents takes a list of texts, not one text")
        texts = list(texts)
        if metadatas and len(metadatas) != len(texts):
            raise ValueError(f"there are {len(texts)} texts but {len(metadatas)} metadatas")
        metadatas = [each or {} for each in metadatas] if metadatas else [{}] * len(texts)
        batch, call = texts_to_cut(texts, metadatas, self._join_pages), uuid.uuid4().hex
        return [
            document
            for joined, cuts in zip(batch, self._split(batch, metadatas), strict=True)
            for document in self._documents(cuts, joined, metadatas, (call, joined.members[0]))
        ]

    def fingerprint(self) -> str:
        """Return what tells this splitter's documents from those of one with other settings."""
        switches = self._context, self._join_pages, self._strip_whitespace, self._add_start_index
        return f"{type(self).__name__}{self.chunker.fingerprint()}{switches}{self._metadata_fields}"

    def with_offsets(self) -> Self:
        """Return a copy whose chunks have all the metadata that blending and joining read."""
        twin = copy.copy(self)
        fields = [*self._metadata_fields, "end", *JOINING_FIELDS]
        twin._add_start_index, twin._metadata_fields = True, tuple(dict.fromkeys(fields))
        return twin

    def _split(
        self, batch: list[Joined], metadatas: list[dict[Any, Any]]
    ) -> Iterator[list[ContextChunk]]:
        return split_joined(
            self.chunker,
            batch,
            metadatas,
            context=self._context,
            headings="headings" in self._metadata_fields,
            strip=self._strip_whitespace,
        )

    def _documents(
        self,
        cuts: list[ContextChunk],
        joined: Joined,
        metadatas: list[dict[Any, Any]],
        text: object,
    ) -> Iterator[Document]:
        chunks = [cut.chunk for cut in cuts]
        fields = chunk_metadata(chunks, joined.source.text, self._metadata_fields)
        for cut, chunk, own in zip(cuts, chunks, fields, strict=True):
            index, added = joined.locate(chunk)
            metadata = copy_metadata(metadatas[index])
            metadata.pop(LAYOUT, None)
            if added := added | own:
                metadata = make_room(metadata, added) | added
            if self._add_start_index:
                metadata["start_index"] = chunk.start
            document = Document(cut.embedded_text, metadata=metadata)
            vars(document).update({ORIGIN: (text, cut), WRITTEN: added})
            yield document

    def _count(self, text: str) -> int:
        return self.chunker.count([text])[0]
