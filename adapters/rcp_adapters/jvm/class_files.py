"""Reading class files, as laid out in chapter 4 of The Java Virtual Machine Specification."""

import re
import struct
from collections.abc import Iterator
from io import BytesIO

_TYPE_IN_DESCRIPTOR = re.compile(r"L([\w$/]+)[;<]")
# The constant pool's tags and their sizes in bytes.
_UTF8, _LONG, _DOUBLE = 1, 5, 6
_SIZES = (
    dict.fromkeys((7, 8, 16, 19, 20), 2)
    | dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4)
    | {15: 3, _LONG: 8, _DOUBLE: 8}
)


def names_in(code: bytes) -> Iterator[str]:
    """Whatever in a class file could name another class."""
    try:
        texts = _texts(BytesIO(code))
    except (LookupError, struct.error):
        return  # The file is damaged, as Java will say when it is loaded.
    for text in texts.values():
        if "/" in text:
            yield from (name.replace("/", ".") for name in _TYPE_IN_DESCRIPTOR.findall(text))
        yield text.replace("/", ".")


def method_code(code: bytes, name: str, descriptor: str) -> bytes:
    """The instructions of one method, in a class that Java has loaded."""
    file = BytesIO(code)
    texts = _texts(file)
    _access, _this, _super, interfaces = _take(file, "HHHH")
    file.read(2 * interfaces)
    for _members in ("fields", "methods"):
        for _ in range(*_take(file, "H")):
            _access, named, described, attributes = _take(file, "HHHH")
            for _ in range(attributes):
                label, size = _take(file, "HI")
                attribute = BytesIO(file.read(size))
                if (texts[named], texts[described], texts[label]) == (name, descriptor, "Code"):
                    _stack, _locals, length = _take(attribute, "HHI")
                    return attribute.read(length)
    return b""


def _texts(file: BytesIO) -> dict[int, str]:
    """Read up to the end of the constant pool, and return its texts by their slots."""
    _magic, _version, slots = _take(file, "IIH")
    texts, slot = {}, 1
    while slot < slots:
        (tag,) = _take(file, "B")
        if tag == _UTF8:
            texts[slot] = file.read(*_take(file, "H")).decode(errors="replace")
        else:
            file.read(_SIZES[tag])
        slot += 2 if tag in (_LONG, _DOUBLE) else 1
    return texts


def _take(file: BytesIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f">{layout}", file.read(struct.calcsize(f">{layout}")))
