"""A text file as UTF-8, and the names in it."""

import codecs
import json
import re
import unicodedata
from collections.abc import Iterator

import pandas as pd

from laminet.errors import LaminetError
from laminet.io.options import option
from laminet.io.source import Source
from laminet.network.limits import MAX_LINE_BYTES, MAX_NAME_BYTES

_ENCODING = option("encoding")
_PADDING = " \t\n\r\x0b\x0c\u00a0\u202f\u3000\u200b\ufeff"
# R writes node 100000 as 1e+05, and `numpy.savetxt` writes 7 as 7.000000000000000000e+00.
_SCIENTIFIC = re.compile(r"\d(\.\d+)?e\+(0\d|1[0-4])|\d(\.\d+)?E\+0\d")


class Text:
    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source = source
        self.notes: list[str] = []
        # UTF-16 and UTF-32 must become UTF-8 before lines can be cut as bytes.
        unicode = json.detect_encoding(next(source.chunks(4), b""))
        self._encoding = encoding or (None if unicode.startswith("utf-8") else unicode)

    def blocks(self, size: int) -> Iterator[bytes]:
        """About `size` bytes of UTF-8 at a time, in whole lines that each end in a line feed."""
        rest = b""
        for chunk in self._chunks(size):
            block = rest + chunk
            # A carriage return at the very end may be the first half of a line end.
            end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1
            block, rest = block[:end], block[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise LaminetError(f"A line is past the limit of {MAX_LINE_BYTES >> 20} MB.")
            yield self._as_utf8(block)
        if rest:
            yield self._as_utf8(rest + b"\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, each with its number."""
        n_above = 0
        for block in self.blocks(1 << 16):
            lines = [] if block.isspace() else block.decode().split("\n")
            yield from ((at, line) for at, line in enumerate(lines, n_above + 1) if line.strip())
            n_above += block.count(b"\n")

    def whole(self) -> str:
        """All the text, for a format that is parsed in one piece."""
        self.source.check_document()
        return self._as_utf8(b"".join(self._chunks(1 << 22))).decode()

    def _chunks(self, size: int) -> Iterator[bytes]:
        chunks = self.source.chunks(size)
        if self._encoding is None:
            yield from chunks
            return
        try:
            "a".encode(self._encoding)  # refuses `zlib` and the like
            yield from (part.encode() for part in codecs.iterdecode(chunks, self._encoding))
        except (LookupError, UnicodeError):
            raise LaminetError(f"It is not {self._encoding!r} text; check {_ENCODING}.") from None

    def _as_utf8(self, block: bytes) -> bytes:
        if not block.isascii():
            block = self._decoded(block.replace(codecs.BOM_UTF8, b"")).encode()
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return block.replace(b"\0", b"") if b"\0" in block else block

    def _decoded(self, block: bytes) -> str:
        from charset_normalizer import from_bytes

        usual = ["utf_8", "cp1252"]
        matches = from_bytes(block, cp_isolation=usual, threshold=100, preemptive_behaviour=False)
        found = {name for match in matches for name in match.could_be_from_charset}
        if found.isdisjoint(usual):
            raise LaminetError(
                f"It is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give {_ENCODING}."
            )
        if "utf_8" not in found:
            self.notes[:] = [f"Read text as Windows-1252; if that is wrong, give {_ENCODING}."]
        return block.decode(min(found & {*usual}, key=usual.index))


def cleaned(name: str) -> str:
    """A name without the space around it, and with its accents and digits in one standard form."""
    name = unicodedata.normalize("NFC", name.strip(_PADDING))
    if "+" in name and _SCIENTIFIC.fullmatch(name) and float(name).is_integer():
        return str(int(float(name)))
    return name


def cleaned_names(names: list[str]) -> pd.Index:
    """Many names at once, which mostly need no cleaning."""
    joined = "".join(names)
    if max(map(len, names), default=0) > MAX_NAME_BYTES:
        raise LaminetError(
            f"A cell is past the limit of {MAX_NAME_BYTES:,} characters; is a quote left open?"
        )
    is_clean = joined.isascii() and not any(mark in joined for mark in "+ \t\n\r\x0b\x0c")
    return pd.Index(names if is_clean else list(map(cleaned, names)), dtype=str)
