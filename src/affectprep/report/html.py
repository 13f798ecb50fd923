"""Pages that are one file, and ask the network for nothing."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from affectprep import __version__
from affectprep.report.grid import BLUE, ORANGE, Grid, Item, Value

FULL_SHADE = 5  # points of gain at which a cell's colour is strongest


def render(template: str, whole: bool = True, **values: Any) -> str:
    """A whole page, or only what a notebook needs of it."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "value": _as_value,
        "colour": _colour,
        "filled": Grid.without_empty_columns,
    }
    return templates.get_template(template).render(whole=whole, version=__version__, **values)


def _as_value(item: Item) -> Value:
    return Value(item) if isinstance(item, str) else item


def _colour(gain: float) -> str:
    alpha = round(110 * min(1, abs(gain) / FULL_SHADE))
    return f"{BLUE if gain > 0 else ORANGE}{alpha:02x}"
