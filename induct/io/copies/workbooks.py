"""Sets cells in a workbook's own XML. Loading and saving it whole would lose its charts and its formulas' values."""

import copy
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from induct.language.notations.to_spreadsheet import cell_name
from induct.language.types import Value

Cells = Mapping[int, Value]  # of one column, by the number of their row

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_ODF = {name: f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")}
_REFERENCE = re.compile(r"\b([A-Z]{1,3})(?:\$?\d+|(?=:))(?::\$?([A-Z]{1,3}))?")
_NOT_XML = re.compile(r"[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


def edited_xlsx(data: bytes, sheet: str, column: int, cells: Cells, like: int = 0) -> bytes:
    """A cell with no style of its own gets that of the one in row `like`."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    book_path = _targets(archive, "")["officeDocument"]
    book = etree.fromstring(archive.read(book_path), _PARSER)
    entry = next(entry for entry in book.iter("{*}sheet") if entry.get("name") == sheet)
    path = _targets(archive, book_path)[next(v for k, v in entry.items() if k.endswith("}id"))]
    root = etree.fromstring(archive.read(path), _PARSER)
    rows, number = {}, 0
    for row in root.iter("{*}row"):
        rows[number := int(row.get("r", number + 1))] = row
    style = _xlsx_cell(rows[like], column, like).get("s") if like else None
    for place, value in cells.items():
        if (cell := _xlsx_cell(rows[place], column, place)).find("{*}f") is None:
            _set_xlsx(cell, value, root.tag.removesuffix("worksheet"))
            cell.attrib.update({"s": style} if style and cell.get("s", "0") == "0" else {})
    for extent in root.iterfind("{*}dimension"):
        first, _, last = extent.get("ref", "A1").rpartition(":")
        extent.set("ref", f"{first or last}:{cell_name(max(_column_of(last), column), number)}")
    changed = {path: root, book_path: book}
    if like:  # a new column is in no formula
        # Excel calculates anew if it is asked to, but LibreOffice only where a formula has no stored value.
        for calculation in book.iterfind("{*}calcPr"):
            calculation.set("fullCalcOnLoad", "1")
        stale = _dependent(list(root.iter("{*}f")), column)
        for other in (
            name for name in archive.namelist() if re.search(r"worksheets/[^/]+$", name) and name != path
        ):
            formulas = list((tree := etree.fromstring(archive.read(other), _PARSER)).iter("{*}f"))
            if any(sheet.replace("'", "''") in (formula.text or "") for formula in formulas):
                changed[other], stale = tree, stale + formulas
        for formula in stale:
            etree.strip_elements(formula.getparent(), "{*}v")
    return _rezipped(archive, changed)


def _dependent(formulas: list[Any], column: int) -> list[Any]:
    """Those in the columns that use this one, directly or not."""
    homes = [_column_of(formula.getparent().get("r", "A")) for formula in formulas]
    spans = {
        (home, _column_of(first), _column_of(last or first))
        for home, formula in zip(homes, formulas, strict=True)
        for first, last in _REFERENCE.findall(formula.text or "")
    }
    reached = {column}
    while more := {home for home, low, high in spans if any(low <= c <= high for c in reached)} - reached:
        reached |= more
    return [formula for home, formula in zip(homes, formulas, strict=True) if home in reached]


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The paths of the parts that it refers to, by their ids and by their types."""
    folder, name = posixpath.split(part)
    links = etree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")), _PARSER)
    return {
        key: posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
        for link in links
        for key in (link.get("Id"), posixpath.basename(link.get("Type")))
    }


def _column_of(reference: str) -> int:
    letters = reference.rstrip("0123456789")
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _xlsx_cell(row: Any, column: int, number: int) -> Any:
    """It is made if the row lacks it."""
    cells, place = row.findall("{*}c"), -1
    for index, cell in enumerate(cells):
        place = _column_of(cell.get("r")) if cell.get("r") else place + 1
        if place == column:
            return cell
        if place > column:
            cells = cells[:index]
            break
    row.attrib.pop("spans", None)
    row.insert(
        len(cells), cell := row.makeelement(row.tag.removesuffix("row") + "c", r=cell_name(column, number))
    )
    return cell


def _set_xlsx(cell: Any, value: Value, space: str) -> None:
    del cell[:]
    cell.set("t", "inlineStr" if isinstance(value, str) else "b" if isinstance(value, bool) else "n")
    if isinstance(value, str):
        text = etree.SubElement(etree.SubElement(cell, space + "is"), space + "t")
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        text.text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    else:
        etree.SubElement(cell, space + "v").text = str(value * 1)


def edited_ods(data: bytes, sheet: str, column: int, cells: Cells, like: int = 0) -> bytes:
    archive, table, office = zipfile.ZipFile(io.BytesIO(data)), _ODF["table"], _ODF["office"]
    root = etree.fromstring(archive.read("content.xml"), _PARSER)
    rows = next(t for t in root.iter(table + "table") if t.get(table + "name") == sheet).iter(
        table + "table-row"
    )
    found, repeats = {}, table + "number-columns-repeated"
    for place, row in _singled(list(rows), table + "number-rows-repeated", sorted({*cells, like} - {0})):
        if (short := column + 1 - sum(int(cell.get(repeats, 1)) for cell in row)) > 0:
            etree.SubElement(row, table + "table-cell", {repeats: str(short)})
        found[place] = next(_singled(list(row), repeats, [column + 1]))[1]
    for place, value in cells.items():
        if table + "formula" not in (cell := found[place]).attrib:
            style = cell.get(table + "style-name") or found.get(like, cell).get(table + "style-name")
            kind = "string" if isinstance(value, str) else "boolean" if isinstance(value, bool) else "float"
            text = _NOT_XML.sub("\ufffd", str(value).lower() if kind == "boolean" else str(value))
            cell.attrib.clear()
            cell.attrib.update(
                {office + "value-type": kind, office + f"{kind}-value".removeprefix("float-"): text}
            )
            cell.attrib.update({table + "style-name": style} if style else {})
            cell[:] = [note for note in cell if note.tag != _ODF["text"] + "p"]
            etree.SubElement(cell, _ODF["text"] + "p").text = text
    for cell in root.iter(table + "table-cell") if like else ():
        if table + "formula" in cell.attrib:  # so that it is calculated anew
            etree.strip_attributes(cell, office + "*", "{*}value-type")
            etree.strip_elements(cell, _ODF["text"] + "p")
    return _rezipped(archive, {"content.xml": root})


def _singled(elements: list[Any], count: str, places: list[int]) -> Iterator[tuple[int, Any]]:
    """One element may stand for a run of equal ones; this gives each of these places an element of its own."""
    waiting, start = places[::-1], 1
    for element in elements:
        end = start + int(element.get(count, 1))
        while waiting and waiting[-1] < end:
            place = waiting.pop()
            for size in (place - start, 1):
                if size and start + size < end:
                    element.addprevious(part := copy.deepcopy(element))
                    part.set(count, str(size))
                    start += size
                    element.set(count, str(end - start))
                elif size:
                    part = element
            yield place, part
        start = end


def _rezipped(archive: zipfile.ZipFile, changed: Mapping[str, Any]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as new:
        for entry in archive.infolist():
            data = archive.read(entry)
            if entry.filename in changed:
                data = etree.tostring(changed[entry.filename], xml_declaration=True, encoding="UTF-8")
            new.writestr(copy.copy(entry), data)
    return output.getvalue()
