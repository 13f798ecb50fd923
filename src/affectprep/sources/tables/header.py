"""Find a table's header: below a title, unfamiliar, or absent."""

from affectprep.errors import UserError
from affectprep.sources.tables.columns import USUAL_NAMES, candidates, listing, name_words
from affectprep.sources.tables.contents import Cells, Line, Pattern, filled, is_name, is_sentence

TITLE_LINES = 20


def names_text(cells: Cells, text: str) -> bool:
    """Whether a line has the name of the text's column. A number might as well be a label."""
    if text and not text.isdecimal():
        return bool(candidates([cell.strip()[:1000] for cell in cells], "text", text))
    return bool(candidates([cell.strip() if is_name(cell) else "" for cell in cells], "text", ""))


def is_usual(cell: str, role: str) -> bool:
    return cell.strip().lower() in USUAL_NAMES[role]


def is_plain_header(cells: Cells) -> bool:
    """As in `text,label`, which no row would hold."""
    return all(any(is_usual(cell, role) for cell in cells) for role in USUAL_NAMES)


def find_header(lines: list[Line], wanted: dict[str, str], place: str) -> Line | None:
    """Among the first lines that are not blank. None if they are all rows."""
    wide = [line for line in lines if filled(line[1]) > 1]
    if not wide:
        return _above_one_column(lines, wanted["text"], place)
    is_named = wanted["text"] and not wanted["text"].isdecimal()
    for line in wide[:TITLE_LINES]:
        cells = line[1]
        if names_text(cells, wanted["text"]) and (
            is_named or is_plain_header(cells) or not _pattern_beside(line, wide).is_row(cells)
        ):
            # `Customer feedback,March` may be a title above `text,label`.
            better = (line for line in wide[:TITLE_LINES] if is_plain_header(line[1]))
            header = line if is_named or is_plain_header(cells) else next(better, line)
            header = next(line for line in wide if same_names(line[1], header[1]))
            _check_titles(header, wide, place)
            return header

    number, cells = first = wide[0]
    if _pattern_beside(first, wide).is_row(cells):
        # Above its index, pandas leaves the name empty.
        above = [line for line in lines if line[0] < number and not line[1][0].strip()]
        return above[-1] if above and filled(above[-1][1]) and _all_names(above[-1][1]) else None
    # A survey's questions are names too, where one stands above numbers or was asked for.
    is_asked = any(name and not name.isdecimal() for name in wanted.values())
    if _all_names(cells) or is_asked or _pattern_beside(first, wide).shapes or len(wide) == 1:
        return first
    raise _unsure(first, place)


def same_names(cells: Cells, header: Cells) -> bool:
    pairs = zip(cells, header, strict=False)
    return len(cells) >= filled(header) and all(
        name_words(cell[:60]) == name_words(name[:60]) for cell, name in pairs
    )


def misplaced(header: int, row: int, place: str) -> UserError:
    return UserError(
        f"{place}, line {header}: this is the header, but line {row} above it is a row."
        " Move the header to the top."
    )


def _all_names(cells: Cells) -> bool:
    return all(map(is_name, cells))


def _pattern_beside(line: Line, lines: list[Line]) -> Pattern:
    """Of the rows below it, unless they are few. Joined files repeat a header, which is no row."""
    others = [(number, cells) for number, cells in lines if not same_names(cells, line[1])]
    below = [cells for number, cells in others if number > line[0]]
    return Pattern(below if len(below) > len(others) / 3 else [cells for _, cells in others])


def _check_titles(header: Line, lines: list[Line], place: str) -> None:
    pattern = _pattern_beside(header, lines)
    for number, cells in lines[: lines.index(header)]:
        if pattern.is_row(cells, known_labels=True):  # `Rows,24` is a title
            raise misplaced(header[0], number, place)


def _above_one_column(lines: list[Line], text: str, place: str) -> Line | None:
    first = lines[0]
    for index, (number, cells) in enumerate(lines[:TITLE_LINES]):
        name = "".join(cells).strip()
        if is_usual(name, "text") or (text and name_words(name) == name_words(text)):
            if index == 0 or (index == 1 and not is_sentence("".join(first[1]))):
                return number, cells
            if index < 4 and lines[index - 1][0] < number - 1:  # a blank line ends the titles
                return number, cells
    name = "".join(first[1]).strip()
    if names_text(first[1], text) or (text and not text.isdecimal()):
        return first
    if not is_name(name) and not name.endswith("?"):
        return None
    if text:
        raise _unsure(first, place)
    return first


def _unsure(line: Line, place: str) -> UserError:
    number, cells = line
    return UserError(
        f"{place}, line {number}: cannot tell whether this is the header or a row. If it is the"
        " header, name the columns with --text and --label; if not, add a header row."
        f" It holds: {listing(cells)}."
    )
