"""Small files of the kinds that people and agents make."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from PIL import Image

HEIC = Path(__file__).with_name("red.heic").read_bytes()


def png(size=(8, 6), colour="teal"):
    Image.new("RGB", size, colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


def xlsx(*rows):
    """A cell is a value, or a value and its format."""
    book = Workbook()
    book.active.title = "매출"
    for down, row in enumerate(rows, start=1):
        for across, given in enumerate(row, start=1):
            value, format = given if isinstance(given, tuple) else (given, None)
            cell = book.active.cell(down, across, value)
            cell.number_format = format or cell.number_format
    book.save(file := BytesIO())
    return file.getvalue()


def rewritten(archive, *replacements):
    with ZipFile(BytesIO(archive)) as old, ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            part = old.read(name)
            for before, after in replacements:
                part = part.replace(before, after)
            new.writestr(name, part)
    return file.getvalue()


def docx(*paragraphs, doctype=""):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        document = f'{doctype}<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return file.getvalue()


def pdf(text):
    return f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <<>> stream
BT /F 24 Tf 60 760 Td ({text}) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
""".encode()
