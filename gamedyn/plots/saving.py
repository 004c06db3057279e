"""Writing a figure to a file that says how it was made."""

from pathlib import Path
from typing import Any

from gamedyn import __version__
from gamedyn.errors import GamedynError, brief
from gamedyn.files import PathLike, atomic_write, check_destination
from gamedyn.text import printable

FORMATS = ("png", "svg", "pdf")


def check_path(path: PathLike, formats: tuple[str, ...] = FORMATS) -> str:
    """The format that a file's name asks for. Call it before slow work, to refuse a bad name early."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in formats:
        endings = " or ".join(f".{each}" for each in formats)
        raise GamedynError(f"Cannot write {path}: its ending names no known format. End it with {endings}.")
    check_destination(path)
    return format


def save(figure: Any, path: PathLike, recipe: str | None = None, *, dpi: float = 150) -> None:
    """Write a figure, or the figure of some axes, as PNG, SVG or PDF. The same figure gives the same bytes.

    The file's description holds `recipe`: by default, how to make again the play that was drawn.
    """
    from matplotlib import rc_context
    from matplotlib.artist import Artist

    from gamedyn.plots.canvas import render

    if not isinstance(figure, Artist):
        raise GamedynError(
            f"Cannot save {brief(figure)} as a picture. Give a figure or axes and then a path, as in "
            "gd.plots.save(gd.plots.distances(run), 'distances.png')."
        )
    format = check_path(path)
    whole: Any = figure.figure.figure  # from axes, a subfigure or the figure itself
    recipe = printable(getattr(whole, "recipe", "") if recipe is None else recipe)
    maker = f"gamedyn {__version__}"
    metadata: dict[str, dict[str, Any]] = {
        "png": {"Software": maker, "Description": recipe},
        "svg": {"Creator": maker, "Description": recipe, "Date": None},
        "pdf": {"Creator": maker, "Subject": recipe, "CreationDate": None},
    }
    # Journals refuse matplotlib's Type 3 fonts, and without a salt the names inside an SVG are random.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "gamedyn"}), atomic_write(path) as file:
        render(whole, file, format=format, dpi=dpi, metadata=metadata[format])
