"""A piece as bytes, in numpy's npz format. It is exact, and reading it runs no code."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
from numpy.lib.format import read_array, write_array

from mifs.models.parts import Piece

_SUFFIX = ".npy"


def to_npz(piece: Piece) -> bytes:
    """`np.savez` takes the names as keywords, and so refuses some, such as "file"."""
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, array in piece.items():
            with archive.open(name + _SUFFIX, "w", force_zip64=True) as member:
                write_array(member, np.asarray(array), allow_pickle=False)
    return content.getvalue()


def from_npz(content: bytes) -> Piece:
    with ZipFile(BytesIO(content)) as archive:
        return {
            name.removesuffix(_SUFFIX): read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }
