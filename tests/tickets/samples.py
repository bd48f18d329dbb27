"""Small files of the kinds that people and agents make."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

HEIC = Path(__file__).with_name("red.heic").read_bytes()
XLS = Path(__file__).with_name("sales.xls").read_bytes()


def png(size=(8, 6), colour="teal"):
    Image.new("RGB", size, colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


def xlsx(*rows, merged=()):
    """A cell is a value, or a value and its format."""
    book = Workbook()
    book.active.title = "매출"
    for down, row in enumerate(rows, start=1):
        for across, given in enumerate(row, start=1):
            value, format = given if isinstance(given, tuple) else (given, None)
            cell = book.active.cell(down, across, value)
            cell.number_format = format or cell.number_format
    for cells in merged:
        book.active.merge_cells(cells)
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


def pptx(title, source):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = title, "천천히"
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["카페", "편의점"]
    figures.add_series("2026", [0.7, 0.3])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 900, 100, 100, figures)
    slide.shapes.add_picture(BytesIO(png()), 0, 0)
    run = slide.shapes.add_textbox(0, 500, 100, 100).text_frame.paragraphs[0].add_run()
    run.text, run.hyperlink.address = source, "https://example.com/"
    deck.save(file := BytesIO())
    return file.getvalue()


def pdf(text, link="https://example.com/"):
    return f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R
/Annots [<</Subtype /Link /Rect [60 760 160 780] /A <</S /URI /URI ({link})>> >>]
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <<>> stream
BT /F 24 Tf 60 760 Td ({text}) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
""".encode()
