"""A LangChain loader for a file or a folder."""

from collections.abc import Iterator

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from bertchunker.integration.folders import Folder


class BertLoader(Folder, BaseLoader):
    """Loads each file as one document, whose pages `BertTextSplitter` gives to its chunks.

    It takes `path`, `include`, `exclude`, `encoding`, `raw` and `show_progress`, as `Folder`
    describes them. A bad file in a folder gives a warning, and is named in `failed`.
    """

    def lazy_load(self) -> Iterator[Document]:
        """Yield the documents. Each has its path as its `id` and as the metadata `source`."""
        for text, metadata in self._documents():
            yield Document(text, id=metadata["source"], metadata=metadata)
