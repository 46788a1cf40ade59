"""Envelopes, lists of samples and a dataset's rows that were stored as text."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson

from maze_explorer.outputs.answers import AnswerReader
from maze_explorer.outputs.containers.json_records import parse_record
from maze_explorer.outputs.envelopes import FINISH_KEYS, PROVIDER_KEY, is_envelope
from maze_explorer.outputs.ids import HOLDER_KEYS
from maze_explorer.outputs.record import Record, Records

_LIST = re.compile(r"""\s*\[\s*(?:["'{\[]|(?:array|list)\(|None, )""")
_OBJECT = re.compile(r"""\s*\{\s*["'}]""")
_PRINTED_OBJECT = re.compile(r"\[?[A-Z]\w{2,60}\(\s*+\w+=")
_ENUM = re.compile(r"(?<==)<\w+\.(\w+): [^<>]{1,60}>")
_LONGEST_PRINT = 2**20
_NEVER_REPLIES = (*HOLDER_KEYS, "error", *FINISH_KEYS)
_NUMPY_ITEM = re.compile(
    r"""(?:(?P<end>'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+"|[}\d]|None)|\](?:(?:,\s*+dtype=[^)]{1,20})?\))?)"""
    r"""(?P<gap>\s++(?=[-'"\[{\w]))?|(?P<call>(?:array|list)\()"""
)


def with_stored_values(records: Records, reader: AnswerReader) -> Records:
    """A model can write JSON too, and that stays text."""
    texts = [(key, cell) for record in records.head for key, cell in _cells(record).items() if _is_text(cell)]
    lists = Counter(key for key, cell in texts if _LIST.match(cell))
    keys = {*lists, *(key for key, cell in texts if _OBJECT.match(cell) or _PRINTED_OBJECT.match(cell))}
    is_table = records.form.is_text_table
    if not keys and not is_table:
        return records
    # A script stores a whole column alike, and a model writes a list now and then.
    sizes = Counter(key for key, _ in texts)
    list_keys = {key for key, count in lists.items() if 2 * count > sizes[key] or key.endswith("s")}

    def stored(key: str, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if _PRINTED_OBJECT.match(cell):
            return _printed_object(cell, reader)
        if _LIST.match(cell):
            # Some models answer with a list of objects every time.
            is_stored = key in list_keys and (is_table or key.endswith("s") or "{" not in cell[:3])
            value = _list_in(cell.strip()) if is_stored or PROVIDER_KEY.search(cell) else None
            return cell if value is None else value
        if _OBJECT.match(cell) and (is_table or key in _NEVER_REPLIES or PROVIDER_KEY.search(cell)):
            value = parse_record(0, cell.strip()).value
            if value is not None and (key in _NEVER_REPLIES or not value or is_envelope(value, reader)):
                return value
        return cell

    def decoded(record: Record) -> Record:
        if isinstance(row := record.value, dict):
            return record._replace(value={key: stored(key, cell) for key, cell in row.items()})
        return record._replace(value=stored("", row))

    return replace(records, head=list(map(decoded, records.head)), rest=map(decoded, records.rest))


def _cells(record: Record) -> Mapping[str, Any]:
    return record.value if isinstance(record.value, dict) else {"": record.value}


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str) and bool(cell)


def _printed_object(text: str, reader: AnswerReader) -> Any:
    """A client's response as `str` gives it, such as ChatCompletion(choices=[...]). Nothing is run."""

    def plain(node: ast.expr) -> Any:
        if isinstance(node, ast.Call):
            return {str(each.arg): plain(each.value) for each in node.keywords}
        if isinstance(node, ast.Dict):
            return {
                str(key and plain(key)): plain(item) for key, item in zip(node.keys, node.values, strict=True)
            }
        if isinstance(node, ast.List | ast.Tuple):
            return list(map(plain, node.elts))
        return node.value if isinstance(node, ast.Constant) else None

    try:
        with warnings.catch_warnings(action="ignore"):
            value = plain(ast.parse(_ENUM.sub(r"'\1'", text[:_LONGEST_PRINT]), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text
    first = value[0] if isinstance(value, list) and value else value
    return value if isinstance(first, dict) and is_envelope(first, reader) else text


def _list_in(text: str) -> Any:
    """NumPy prints no commas, and Python would join its strings into one."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        mended = _NUMPY_ITEM.sub(
            lambda item: "" if item["call"] else (item["end"] or "]") + "," * bool(item["gap"]), text
        )
    return parse_record(0, mended).value or parse_record(0, text).value
