"""A LlamaIndex reader for a file or a folder."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from bertchunker.integration.folders import Folder
from bertchunker.integration.metadata import LAYOUT
from bertchunker.support.files import StrPath


class BertReader(Folder, BaseReader):
    """Reads each file as one document, whose pages `BertNodeParser` gives to its nodes.

    It takes `path`, `include`, `exclude`, `encoding`, `raw` and `show_progress`, as `Folder`
    describes them. A bad file in a folder gives a warning, and is named in `failed`. Without a
    path, it serves in a `SimpleDirectoryReader`'s `file_extractor`.
    """

    def __init__(self, path: StrPath = "", *patterns: Any, **settings: Any) -> None:
        super().__init__(path, *patterns, **settings)

    def lazy_load_data(
        self, file: StrPath = "", extra_info: dict[str, Any] | None = None, fs: Any = None
    ) -> Iterator[Document]:
        """Yield the documents. Each has its path as its id and as the metadata `source`.

        Args:
            file: A file or folder, in place of the reader's own.
            extra_info: More metadata for each document.
            fs: The fsspec file system that holds `file`, if it is not local.
        """
        if not (file or self.path):
            raise ValueError("give BertReader the path of a file or a folder")
        with TemporaryDirectory() as folder:
            if fs is not None:
                fs.get_file(str(file), str(local := Path(folder, Path(file).name)))
            for text, metadata in self._documents(file if fs is None else local):
                metadata |= {} if fs is None else {"source": str(file)}
                yield Document(
                    text=text,
                    id_=metadata["source"],
                    metadata=metadata | (extra_info or {}),
                    excluded_embed_metadata_keys=[*metadata, "file_path"],
                    excluded_llm_metadata_keys=[LAYOUT],
                )
