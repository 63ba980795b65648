import random
import struct
import zlib


def png(red, green, blue, side=16):
    """A square of one colour."""
    return _square([bytes([red, green, blue]) * side] * side)


def noise(side):
    """It does not compress, so it takes three bytes a pixel."""
    source = random.Random(side)
    return _square([source.randbytes(3 * side) for _ in range(side)])


def _square(rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", len(rows), len(rows), 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )
