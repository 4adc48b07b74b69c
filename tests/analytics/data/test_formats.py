import io
import zipfile
from datetime import date

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import analytics


def workbook(sheets, far_cell=None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
        if far_cell:
            sheet.write(far_cell, 1)
    return file.getvalue()


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file.getvalue()


ROWS = [[], ["p", "ratio", "seen"], [1.2e-12, 1.234, date(2021, 4, 3)], [1 / 3, "2,5", None]]


def test_a_workbook_keeps_its_digits_and_skips_its_cover():
    content = workbook({"Cover": [["Renal study"]], "Data": ROWS})
    data = analytics.read(content)
    assert data.frame.rows() == [(1.2e-12, 1.234, date(2021, 4, 3)), (1 / 3, 2.5, None)]
    assert (data.reading.sheet, data.reading.sheets) == ("Data", ("Cover", "Data"))
    assert data.reading.header_row == 2
    assert analytics.read(content, sheet=2, decimal=",").frame.equals(data.frame)
    with pytest.raises(analytics.InputError, match="Cover and Data"):
        analytics.read(content, sheet="Other")


def test_ods():
    text = '<table:table-cell office:value-type="string"><text:p>age</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="45.5"/>'
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in (text, number))
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="Data">{rows}</table:table>',
    }
    assert analytics.read(archive(members)).frame["age"].to_list() == [45.5]


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (workbook({"Data": ROWS})[:-200], "damaged"),
        (workbook({"Data": ROWS}, far_cell="ZZ1000000"), "limit"),
        (workbook({"Data": []}), "empty"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (archive({"word/document.xml": ""}), "not a table"),
        (b"%PDF-1.7\n1 0 obj", "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (b"<!DOCTYPE html>\n<html>", "not a table"),
        (b"$FL2@(#) SPSS", "damaged"),
        (b"<stata_dta><header>", "damaged"),
        (b"PAR1\x15\x04 cut short", "damaged"),
        (b" \n,,\n", "empty"),
    ],
    ids=range(12),
)
def test_refusals(content, word):
    with pytest.raises(analytics.InputError, match=word):
        analytics.read(content)


def test_a_workbook_may_not_unpack_past_the_limit():
    with pytest.raises(analytics.InputError, match="unpacks"):
        analytics.read(workbook({"Data": ROWS}), limits=analytics.Limits(unpacked_bytes=1000))


def test_spss_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pl.DataFrame({"pain": [2.0, 1, 9, 3], "age": [45.0, 999, 50, 38]}),
        tmp_path / "a.sav",
        column_labels={"pain": "Pain at rest"},
        variable_value_labels={
            "pain": {1: "Mild", 2: "Bad", 9: "Refused"},
            "age": {999: "Unknown"},
        },
        missing_ranges={"pain": [9], "age": [999]},
        variable_measure={"pain": "ordinal"},
    )
    data = analytics.read(tmp_path / "a.sav")
    assert data.frame.rows() == [(2, 45), (1, None), (None, 50), (3, 38)]
    assert data.factor("pain").names == ["Mild", "Bad", "3"]
    assert [(v.kind, v.title) for v in data.variables.values()] == [
        ("ordinal", "Pain at rest"),
        ("quantitative", "age"),
    ]


def test_stata_labels(tmp_path):
    labels = {"sex": {1: "Male", 2: "Female"}}
    pyreadstat.write_dta(
        pl.DataFrame({"sex": [2, 1]}), tmp_path / "a.dta", variable_value_labels=labels
    )
    assert analytics.read(tmp_path / "a.dta").factor("sex").names == ["Male", "Female"]


def test_parquet():
    file = io.BytesIO()
    pl.DataFrame({"x": [1.5, float("nan")], "text": ["2,5", "3"]}).write_parquet(file)
    assert analytics.read(file.getvalue()).frame.rows() == [(1.5, 2.5), (None, 3)]
    with pytest.raises(analytics.InputError, match="limit"):
        analytics.read(file.getvalue(), limits=analytics.Limits(rows=1))


def test_a_sas_transport_file_cut_short_is_refused(tmp_path):
    pyreadstat.write_xport(pl.DataFrame({"age": [45.0] * 30}), tmp_path / "a.xpt")
    content = (tmp_path / "a.xpt").read_bytes()
    assert analytics.read(content).frame.height == 30
    with pytest.raises(analytics.InputError, match="damaged"):
        analytics.read(content[:-24])
