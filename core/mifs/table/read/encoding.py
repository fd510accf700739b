"""Which encoding a text file has."""

from collections.abc import Iterator
from contextlib import contextmanager

from charset_normalizer import from_bytes

from mifs.base.errors import InputError
from mifs.base.scratch import BLOCK_BYTES

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]


def find_encoding(sample: bytes) -> str:
    """UTF-16, UTF-8 or Windows-1252, by its name in Python."""
    if len(sample) >= BLOCK_BYTES:  # It may end inside a character.
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2] or sample
    # The first that decodes, and not its best: its measure of mess is made for prose.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not matches:
        raise not_text("UTF-8, UTF-16 or Windows-1252")
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def not_text(encoding: str) -> InputError:
    return InputError(
        f"The file is not text in {encoding}, nor Parquet, Feather or a workbook. Name its "
        "encoding, as with `encoding=gbk`, or save it as UTF-8 CSV."
    )


@contextmanager
def decoding_faults(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise not_text(encoding) from None
