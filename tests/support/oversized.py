"""Small files that unpack to far more than any limit."""

import io
import struct
import zipfile
import zlib

import openpyxl
import pyarrow as pa

MEBIBYTE = 1 << 20
SHEET = "xl/worksheets/sheet1.xml"


def sparse_workbook(corner="XFD1048576"):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "NAV", 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def swollen_workbook(mebibytes, admits_it=True):
    """Its sheet is one packed block of rows, repeated. zipfile would pack each anew."""

    def packed(text, flush=zlib.Z_FULL_FLUSH):
        packer = zlib.compressobj(wbits=-15)
        return packer.compress(text) + packer.flush(flush)

    rows = b"<row><c><v>1</v></c></row>".ljust(32) * (MEBIBYTE // 32)
    sheet = packed(b"<worksheet><sheetData>") + packed(rows) * mebibytes
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(sparse_workbook("B2"))) as small,
        zipfile.ZipFile(file, "w") as large,
    ):
        for name in set(small.namelist()) - {SHEET}:
            large.writestr(name, small.read(name))
        large.writestr(SHEET, sheet + packed(b"</sheetData></worksheet>", zlib.Z_FINISH))
        entry = large.getinfo(SHEET)
        entry.compress_type = zipfile.ZIP_DEFLATED
        entry.file_size = mebibytes * MEBIBYTE if admits_it else 1000
    # The entry's own header must agree on the method, which is at byte 8, and the size, at 22.
    content = bytearray(file.getvalue())
    struct.pack_into("<H", content, entry.header_offset + 8, zipfile.ZIP_DEFLATED)
    struct.pack_into("<I", content, entry.header_offset + 22, min(entry.file_size, 2**32 - 1))
    return bytes(content)


def swollen_feather(batches, cell_length=10_000, rows=10_500):
    """A stream that repeats one packed batch, of 100 MiB by default."""
    batch = pa.record_batch({"NAV": [1.0] * rows, "x": pa.repeat("x" * cell_length, rows)})
    file, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(file, batch.schema, options=options) as writer:
        writer.write_batch(batch)
    schema, packed = pa.ipc.MessageReader.open_stream(file.getvalue())
    return schema.serialize().to_pybytes() + packed.serialize().to_pybytes() * batches


def boastful_feather(claimed_bytes):
    """A file of one batch, whose text claims this size once unpacked."""
    table = pa.table({"NAV": [1.0] * 1000, "x": pa.repeat("x" * 123, 1000)})
    file, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(file, table.schema, options=options) as writer:
        writer.write_table(table)
    return file.getvalue().replace(*(struct.pack("<q", n) for n in (123_000, claimed_bytes)))
