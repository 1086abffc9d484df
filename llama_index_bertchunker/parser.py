"""A LlamaIndex node parser over the core."""

import asyncio
import dataclasses
import re
import uuid
import warnings
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, Literal, Self

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.node_parser.interface import MetadataAwareTextSplitter
from llama_index.core.node_parser.node_utils import default_id_func
from llama_index.core.schema import (
    BaseNode,
    Document,
    ImageDocument,
    MetadataMode,
    NodeRelationship,
    TextNode,
)
from llama_index.core.utils import get_tokenizer, get_tqdm_iterable
from pydantic import PrivateAttr, field_serializer, field_validator

from bertchunker import Chunk, Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.contextual import ContextChunk
from bertchunker.integration import saved
from bertchunker.integration.framework_embedders import settings_for
from bertchunker.integration.metadata import LAYOUT, check_fields, chunk_metadata, make_room
from bertchunker.integration.pages import Joined, page_runs, split_joined, texts_to_cut
from bertchunker.integration.stamps import nth_id
from llama_index_bertchunker.component import Component
from llama_index_bertchunker.nodes import (
    CHUNK,
    CONTEXT_KEY,
    embedded_frame,
    inheritance,
    link_neighbours,
    merged,
    new_node,
    visible,
)

_CHUNKER_FIELDS = [field.name for field in dataclasses.fields(Chunker)]
_RANDOM_ID = re.compile(r"[\da-f]{8}-[\da-f]{4}-4[\da-f-]{21}")


class BertNodeParser(Component, MetadataAwareTextSplitter):
    """Splits where the topic changes. Sizes are tokens, and include the embedded metadata.

    Args:
        context: Give each node its title, heading path and table header as the metadata `context`,
            which the embedder and the LLM read.
        join_pages: Cut a reader's one document per page as one text. A node gets the metadata of
            its first page, and `last_page`. Its offsets count in the joined text, and its source
            is the first of the joined pages. Pages that LlamaIndex may later replace one by one
            are not joined.
        metadata_fields: Which of `end`, `size`, `score`, `headings`, `space_before` and
            `table_header` to add to the metadata, hidden from the embedder and the LLM.
        excluded_embed_metadata_keys: Keys to hide from the embedder, besides each document's own
            list. Unlike that list, these are part of a pipeline's cache key.

    The other arguments are those of `bertchunker.Chunker` and of every `NodeParser`. A document's
    own value under a key that the parser adds moves to `input_context` and so on.

    Raises:
        ValueError: A setting is unknown or out of range; or, when parsing, a document's embedded
            metadata leaves no room for text.
    """

    chunk_size: int | None = 256
    chunk_overlap: int = 0
    sections: bool = True
    min_size: int | None = None
    tokenizer: Any = None
    model: Any = None
    threshold: float | None = None
    selection: Literal["optimal", "greedy"] = "optimal"
    device: str | None = None
    threads: int | None = None
    context: bool = False
    join_pages: bool = False
    metadata_fields: tuple[str, ...] = ()
    excluded_embed_metadata_keys: tuple[str, ...] = ()

    _chunker: Chunker | None = PrivateAttr(None)

    def __init__(
        self, chunk_size: int | None = 256, chunk_overlap: int = 0, **settings: Any
    ) -> None:
        settings |= {"chunk_size": chunk_size, "chunk_overlap": chunk_overlap}
        super().__init__(**settings)
        self._chunker = Chunker(**self._chunker_settings())

    @classmethod
    def from_defaults(cls, *arguments: Any, **settings: Any) -> Self:
        """Do as the constructor does; the stock parsers have this too."""
        return cls(*arguments, **settings)

    @classmethod
    def for_embedder(cls, embedder: Any, **settings: Any) -> Self:
        """Make a parser whose nodes an embedder reads whole, with their metadata.

        Args:
            embedder: LlamaIndex's `HuggingFaceEmbedding` or `OpenAIEmbedding`, or anything that
                `Chunker.for_embedder` takes.
            **settings: The other arguments. `chunk_size` defaults to 256, or less if need be.

        Returns:
            A parser that counts with the embedder's tokenizer.

        Raises:
            TypeError: What the embedder reads cannot be told.
            ValueError: `chunk_size` is more than it reads, or a `tokenizer` is given.
        """
        if "OpenAI" in type(embedder).__name__:
            get_tokenizer()  # It loads LlamaIndex's own copy of tiktoken's vocabulary.
        return cls(**settings_for(embedder, settings))

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the settings are saved."""
        return "BertNodeParser"

    @property
    def chunker(self) -> Chunker:
        """The core, with the settings as they are now."""
        # `model_copy(update=...)` changes fields behind `__setattr__`.
        settings = self._chunker_settings()
        if self._chunker is None or any(
            getattr(self._chunker, name) is not value for name, value in settings.items()
        ):
            self._chunker = Chunker(**settings)
        return self._chunker

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        """Cut documents as a step of an index or a pipeline."""
        return super().__call__(nodes, **kwargs, apart=self._replaceable(nodes))

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> list[BaseNode]:
        """Do as calling it does, off the event loop."""
        return await super().acall(nodes, **kwargs, apart=self._replaceable(nodes))

    def _replaceable(self, nodes: Sequence[BaseNode]) -> set[int]:
        """Find the pages that a refresh would replace alone, deleting what was joined to them.

        It knows a page by an id that stays. A `version` makes all of a file's pages change at once.
        """
        runs = page_runs([node.metadata for node in nodes], True) if self.join_pages else ()
        pages = [(at, nodes[at]) for run in runs if len(run) > 1 for at in run]
        apart = {
            n for n, p in pages if not (_RANDOM_ID.fullmatch(p.id_) or "version" in p.metadata)
        }
        if apart:
            warnings.warn(
                "pages with ids of their own are not joined, since a refresh would replace one "
                "alone; read files with BertReader, or run the parser in a BertPipeline",
                stacklevel=3,
            )
        return apart

    def split_text(self, text: str) -> list[str]:
        """Return the texts of the chunks."""
        return self.split_texts([text])

    def split_texts(self, texts: list[str]) -> list[str]:
        """Return the texts of all the texts' chunks."""
        return self._split_texts(texts, None)

    def split_text_metadata_aware(self, text: str, metadata_str: str) -> list[str]:
        """Return the texts of chunks that leave room for `metadata_str`."""
        reserves = self.chunker.room_for([metadata_str and f"{metadata_str}\n\n"])
        return self._split_texts([text], reserves)

    def _split_texts(self, texts: list[str], reserves: list[int] | None) -> list[str]:
        if isinstance(texts, str):
            raise TypeError("split_texts takes a list of texts; for one text, call split_text")
        batch = texts_to_cut(texts, [{}] * len(texts), join=False)
        results = split_joined(self.chunker, batch, [], reserves, context=False, headings=False)
        return [each.chunk.text for chunks in self._reported(batch, results) for each in chunks]

    def _reported(
        self, batch: list[Joined], results: Iterator[list[ContextChunk]]
    ) -> Iterator[list[ContextChunk]]:
        """Pass each text's chunks on, with a CHUNKING event around their making."""
        if not self.callback_manager.handlers:
            yield from results
            return
        for joined in batch:
            payload: dict[str, Any] = {EventPayload.CHUNKS: [joined.source.text]}
            with self.callback_manager.event(CBEventType.CHUNKING, payload) as event:
                chunks = next(results)
                event.on_end({EventPayload.CHUNKS: [each.chunk.text for each in chunks]})
            yield chunks

    def _parse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        # Only a reader's own documents are pages; a node of an earlier parser is part of one.
        apart = kwargs.get("apart", ())
        pages = [{} if n.source_node or at in apart else n.metadata for at, n in enumerate(nodes)]
        batch = texts_to_cut(texts, pages, self.join_pages)
        inherited = [self._inheritance(nodes[at], each) for each in batch for at in each.members]
        reserves = self._reserves(nodes, inherited)
        results = split_joined(
            self.chunker,
            batch,
            list(map(self._for_context, nodes)) if self.context else [],
            [max(reserves[at] for at in joined.members) for joined in batch],
            context=self.context,
            headings="headings" in self.metadata_fields,
        )
        shown = get_tqdm_iterable(batch, show_progress, "Parsing nodes")
        families = [
            (parent := nodes[joined.members[0]], self._nodes(parent, joined, chunks, inherited))
            for joined, chunks in zip(shown, self._reported(batch, results), strict=True)
        ]
        if self.include_prev_next_rel:
            link_neighbours(families)
        return [node for _, children in families for node in children]

    def _for_context(self, node: BaseNode) -> dict[str, Any]:
        """Return the metadata that both the embedder and the LLM may see."""
        embed, llm = node.excluded_embed_metadata_keys, node.excluded_llm_metadata_keys
        return visible(node, merged(embed, llm, self.excluded_embed_metadata_keys))

    def _inheritance(self, parent: BaseNode, joined: Joined) -> dict[str, Any]:
        added = [*self.metadata_fields, *(joined.keys() if self.include_metadata else ())]
        added += [CONTEXT_KEY] if self.context else []
        return inheritance(parent, self.include_metadata, added, self.excluded_embed_metadata_keys)

    def _nodes(
        self,
        parent: BaseNode,
        joined: Joined,
        chunks: list[ContextChunk],
        inherited: list[dict[str, Any]],
    ) -> list[TextNode]:
        """Return a node for each chunk. Offsets count in the source document, or are unknown."""
        if not chunks and isinstance(parent, ImageDocument):
            chunks = [ContextChunk(Chunk("", 0, 0, 0, 1.0), "")]  # The image still needs a node.
        source, base = parent.source_node, getattr(parent, "start_char_idx", None)
        if source is None:
            source, base = parent.as_related_node_info(), base or 0
            source.metadata = make_room(source.metadata, (), [LAYOUT])
        fields = chunk_metadata([c.chunk for c in chunks], joined.source.text, self.metadata_fields)
        # Numbered ids let a passage find its neighbours.
        nodes, family = [], str(uuid.uuid4()) if self.id_func is default_id_func else ""
        for number, ((chunk, context), added) in enumerate(zip(chunks, fields, strict=True)):
            page, cited = joined.locate(chunk)
            start, end = (None, None) if base is None else (base + chunk.start, base + chunk.end)
            added |= {"end": end} if "end" in added else {}
            added |= cited if self.include_metadata else {}
            added |= {CONTEXT_KEY: context} if context else {}
            node = new_node(
                parent,
                inherited[page],
                added,
                id_=nth_id(family, number) if family else self.id_func(number, parent),
                text=chunk.text,
                start_char_idx=start,
                end_char_idx=end,
                embedding=parent.embedding if len(chunks) == len(joined.members) == 1 else None,
                relationships={NodeRelationship.SOURCE: source},
            )
            vars(node)[CHUNK] = chunk
            nodes.append(node)
        return nodes

    async def _aparse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        return await asyncio.to_thread(self._parse_nodes, nodes, show_progress, **kwargs)

    def _postprocess_parsed_nodes(
        self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]
    ) -> list[BaseNode]:
        # The nodes are complete. The base class would replace their offsets by a text search.
        return nodes

    def _reserves(self, nodes: Sequence[BaseNode], inherited: list[dict[str, Any]]) -> list[int]:
        chunker = self.chunker
        reserves = chunker.room_for(map(embedded_frame, nodes, inherited, repeat(self.context)))
        room = (self.chunk_size or UNLIMITED) - chunker.count([""])[0]
        for node, fields, reserve in zip(nodes, inherited, reserves, strict=True):
            if reserve and reserve >= room:
                hidden = fields["excluded_embed_metadata_keys"]
                keys = [key for key in node.metadata if key not in hidden]
                raise ValueError(
                    f"the embedded metadata of {node.node_id} takes {reserve} of chunk_size "
                    f"({self.chunk_size}); add some of {keys} to excluded_embed_metadata_keys"
                )
        return reserves

    def _fingerprint(self) -> str:
        return self.chunker.fingerprint()

    def _chunker_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _CHUNKER_FIELDS}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CHUNKER_FIELDS:  # A bad value is refused before it is stored.
            self._chunker = Chunker(**self._chunker_settings() | {name: value})
        super().__setattr__(name, value)

    @field_validator("callback_manager", mode="before")
    @classmethod
    def _default_callback_manager(cls, manager: Any) -> Any:
        return CallbackManager([]) if manager is None else manager

    @field_validator("metadata_fields", mode="before")
    @classmethod
    def _check_metadata_fields(cls, names: Any) -> Any:
        return check_fields(names)

    @field_serializer("tokenizer")
    def _save_tokenizer(self, tokenizer: Any) -> Any:
        return saved.save_tokenizer(tokenizer)

    @field_serializer("model")
    def _save_model(self, model: Any) -> Any:
        return saved.save_model(model)

    @field_serializer("id_func")
    def _save_id_func(self, id_func: Any) -> Any:
        return None if id_func is default_id_func else saved.save_object(id_func)
