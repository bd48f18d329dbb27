"""pptx: each slide's words, tables, pictures, charts' figures and notes. Not its design."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from io import BytesIO
from itertools import islice
from typing import IO, Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from pptx import Presentation
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from tickets.previews.converter import values
from tickets.previews.converter.pictures import keep
from tickets.previews.shapes import Preview, Slide

MAX_SLIDES = 100


def convert(file: IO[bytes], _name: str) -> Preview:
    deck = Presentation(file).slides
    preview = Preview("slides", cut=len(deck) > MAX_SLIDES)
    for number, slide in enumerate(islice(deck, MAX_SLIDES), start=1):
        preview.text += f"[{number}]\n"
        preview.slides.append(_slide(slide, preview))
    return preview


def _slide(slide: Any, preview: Preview) -> Slide:
    shown = Slide(hidden=slide.element.get("show") in ("0", "false"))
    shapes = list(_in_reading_order(slide.shapes))
    worded = [each for each in shapes if each.has_text_frame and each.text_frame.text.strip()]
    # A deck that is drawn on blank layouts has no titles as such.
    title = slide.shapes.title if slide.shapes.title in worded else None
    if title := title or max(worded, key=_type_size, default=None):
        shown.html = f"<h2>{_words(title.text_frame.text, preview)}</h2>"
    for shape in (each for each in shapes if each != title):
        if shape in worded:
            shown.html += _paragraphs(shape.text_frame, preview)
        elif isinstance(shape, Picture) and shape.element.blip_rId:
            picture = BytesIO(slide.part.related_part(shape.element.blip_rId).blob)
            shown.html += f'<img src="{keep(picture, preview)}" alt="">'
        elif getattr(shape, "has_table", False):
            rows = ([cell.text for cell in row.cells] for row in shape.table.rows)
            shown.html += _table(rows, preview)
        elif getattr(shape, "has_chart", False):
            for plot in _plots(shape.chart):
                shown.html += _table(_figures(plot), preview)
                shown.has_charts = True
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        shown.notes = notes.text.strip()
        preview.text += shown.notes and f"{shown.notes}\n"
    return shown


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        yield from _in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _type_size(shape: Any) -> int:
    return max(map(int, shape.element.xpath(".//a:rPr/@sz | .//a:defRPr/@sz")), default=0)


def _paragraphs(frame: Any, preview: Preview) -> str:
    paragraphs = [each for each in frame.paragraphs if each.text.strip()]
    lines = [_linked(each, _words(each.text, preview)) for each in paragraphs]
    if len(lines) == 1:
        return f"<p>{lines[0]}</p>"
    items = (
        "<ul>" * each.level + f"<li>{line}</li>" + "</ul>" * each.level
        for each, line in zip(paragraphs, lines, strict=True)
    )
    return f"<ul>{''.join(items)}</ul>"


def _linked(paragraph: Any, html: str) -> str:
    done = ""
    for run in (each for each in paragraph.runs if each.text.strip()):
        before, words, html = html.partition(escape(run.text.strip()))
        address = ""
        with suppress(KeyError):  # a jump within the deck has none
            address = run.hyperlink.address or ""
        done += before + (f'<a href="{escape(address)}">{words}</a>' if ":" in address else words)
    return done + html


def _plots(chart: Any) -> Iterator[Any]:
    """Those that have categories, and are of a kind that the library can read."""
    for number in range(len(chart.plots)):
        with suppress(ValueError, NotImplementedError):
            plot = chart.plots[number]
            if list(plot.series) and list(plot.categories):
                yield plot


def _figures(plot: Any) -> Iterator[list[str]]:
    names = list(plot.categories)
    if is_date_format("".join(plot._element.xpath("c:ser[1]/c:cat/c:numRef//c:formatCode/text()"))):
        names = [name and values.stored(from_excel(float(name)), "").text for name in names]
    yield ["", *names]
    for series in plot.series:
        format = "".join(series._element.xpath("c:val//c:formatCode/text()"))
        yield [series.name, *(values.stored(each, format).text for each in series.values)]


def _table(rows: Iterable[list[str]], preview: Preview) -> str:
    html = ""
    for number, row in enumerate(rows):
        preview.text += " | ".join(row) + "\n"
        tag = "td" if number else "th"
        html += f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in row)}</tr>"
    return f"<table>{html}</table>"


def _words(text: str, preview: Preview) -> str:
    lines = text.strip().splitlines()  # a soft line break is a vertical tab
    preview.text += "".join(f"{line}\n" for line in lines)
    return "<br>".join(map(escape, lines))
