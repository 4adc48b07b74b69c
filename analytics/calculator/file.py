"""Records as JSON bytes."""

import orjson

from analytics.calculator.record import Record
from analytics.data.strict import from_plain
from analytics.messages import InputError

FORMAT, VERSION = "covaria-model", 1
MAX_BYTES = 4 * 2**20


def to_bytes(record: Record) -> bytes:
    whole = {"format": FORMAT, "version": VERSION, **vars(record)}
    return _within_limit(orjson.dumps(whole, option=orjson.OPT_APPEND_NEWLINE))


def from_bytes(content: bytes) -> Record:
    try:
        # An editor on Windows may have added a byte order mark.
        values = orjson.loads(_within_limit(content).removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        values = None
    if not isinstance(values, dict) or values.pop("format", None) != FORMAT:
        raise InputError("This is not a Covaria model file, or it is cut short. Download it again.")
    version = values.pop("version", None)
    if type(version) is not int or version < 1:
        raise damaged("version")
    if version > VERSION:
        raise InputError("This model file comes from a later Covaria. Upgrade Covaria to open it.")
    try:
        return from_plain(Record, values)
    except InputError as error:
        raise damaged(str(error.option)) from None
    except RecursionError:
        raise damaged("format") from None


def damaged(key: str) -> InputError:
    return InputError(
        "This model file is damaged, at “{key}”. Ask its author for another copy.", key=key[:40]
    )


def _within_limit(content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise InputError(
            "A model file takes at most {size} MB, and this one is larger.", size=MAX_BYTES // 2**20
        )
    return content
