"""One Arrow column: its distinct cells and its gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mifs.base.arrays import Flags, Integers
from mifs.table.cells.number_spellings import MISSING_NUMBER, SPREADSHEET_ERROR

_TEXT_TYPES = {pa.string().id, pa.large_string().id, pa.dictionary(pa.int32(), pa.string()).id}


def is_text(column: pa.ChunkedArray) -> bool:
    return column.type.id in _TEXT_TYPES


def as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Whole floats print as integers do, since a code or a date may have been stored as either."""
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.large_string())
    floats = cells.cast(pa.float64())
    is_whole = pc.and_(pc.equal(pc.floor(floats), floats), pc.less(pc.abs(floats), 2.0**63))
    integers = pc.if_else(is_whole, floats, None).cast(pa.int64())
    others = pc.if_else(pc.is_nan(floats), None, cells)
    return pc.coalesce(integers.cast(pa.large_string()), others.cast(pa.large_string()))


@dataclass(frozen=True)
class Text:
    """A column as its distinct values, trimmed and in lower case, so that each is parsed once."""

    values: pa.Array
    codes: Integers
    """Each row's place in `values`."""

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Text":
        encoded = column.dictionary_encode().combine_chunks()
        written = as_text(encoded.dictionary)
        written = pa.concat_arrays([written, pa.array([""], written.type)]).fill_null("")
        trimmed = pc.utf8_normalize(pc.utf8_trim_whitespace(written), "NFC")
        plain = pc.utf8_lower(trimmed).dictionary_encode()
        codes = encoded.indices.cast(pa.int64()).fill_null(len(written) - 1).to_numpy()
        return cls(plain.dictionary, plain.indices.to_numpy().astype(np.int64)[codes])

    def is_in(self, words: Sequence[str]) -> Flags:
        return to_flags(pc.is_in(self.values, pa.array(words, self.values.type)))

    def are_gaps(self) -> Flags:
        """The values that stand for a missing number or date."""
        are_errors = to_flags(pc.match_substring_regex(self.values, SPREADSHEET_ERROR))
        return self.is_in(MISSING_NUMBER) | are_errors

    def first_row(self, values: Flags) -> int:
        """The first row that holds one of the flagged values."""
        return int(np.argmax(values[self.codes]))

    def ranks(self) -> Integers:
        """Each row's value as its place in the alphabet, which no order of the rows changes."""
        ranks: Integers = pc.rank(self.values).to_numpy().astype(np.int64)[self.codes]
        return ranks


def gaps_in(column: pa.ChunkedArray) -> Flags:
    """The rows whose number or date is missing."""
    if not is_text(column):
        return to_flags(column.is_null(nan_is_null=True))
    text = Text.of(column)
    return text.are_gaps()[text.codes]


def to_flags(mask: pa.Array) -> Flags:
    """An Arrow mask for numpy. Null is false."""
    flags: Flags = mask.fill_null(False).to_numpy(zero_copy_only=False)
    return flags
