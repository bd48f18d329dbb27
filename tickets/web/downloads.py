"""Files to save. Nothing that an agent wrote ever runs on AXIT's own origin."""

import asyncio
import posixpath
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from zipstream import ZIP_DEFLATED, ZipStream

from channels_app.downloads import CHUNK_BYTES, download
from tickets.folders.names import composed
from tickets.previews.sources import Source


def one_file(source: Source, path: str) -> StreamingHttpResponse:
    try:
        return download(source.open(path), composed(posixpath.basename(path)))
    except FileNotFoundError:
        raise Http404 from None


def zipped(source: Source, folder: str, name: str) -> StreamingHttpResponse:
    """Packed as it is sent, so its size is no matter."""
    prefix = composed(f"{folder}/") if folder else ""
    paths = [path for path in source.paths() if composed(path).startswith(prefix)]
    if not paths:
        raise Http404
    pieces = _packed(source, paths, prefix)

    def next_chunk() -> bytearray:
        chunk = bytearray()
        while len(chunk) < CHUNK_BYTES and (piece := next(pieces, None)) is not None:
            chunk += piece
        return chunk

    async def chunks() -> AsyncIterator[bytes]:
        while chunk := await asyncio.to_thread(next_chunk):
            yield bytes(chunk)

    disposition = content_disposition_header(True, f"{posixpath.basename(folder) or name}.zip")
    headers = {"Content-Disposition": disposition or "", "Cache-Control": "private, no-cache"}
    return StreamingHttpResponse(chunks(), content_type="application/zip", headers=headers)


def _packed(source: Source, paths: list[str], prefix: str) -> Iterator[bytes]:
    archive, spelled = ZipStream(compress_type=ZIP_DEFLATED, compress_level=1), set(paths)
    for path in paths:
        # Windows shows a Mac's spelling as loose letters, and takes a backslash for a folder.
        name = path if composed(path) in spelled else composed(path)
        name = name.split("/", prefix.count("/"))[-1].replace("\\", "_")
        with suppress(FileNotFoundError), source.open(path) as file:
            archive.add(iter(partial(file.read, CHUNK_BYTES), b""), name)
            yield from archive.all_files()
    yield from archive.footer()
