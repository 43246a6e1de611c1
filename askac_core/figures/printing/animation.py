"""A run as a GIF: the graph grows on its map, beside the coupling tree."""

import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from scipy.spatial import KDTree

from askac_core.figures.backdrop import actors
from askac_core.figures.communities import partition_summary
from askac_core.figures.palette import COMMUNITY_COLOURS, rgb
from askac_core.figures.placement import placed
from askac_core.figures.printing.canvas import Canvas, Scene
from askac_core.figures.printing.maps import MapPanel, draw_agent, draw_graph
from askac_core.figures.printing.sheet import COLOURS, SMALL, WIDTHS, Sheet, house_style, wrapped
from askac_core.figures.printing.trees import draw_tree, printed_tree
from askac_core.figures.trees import hierarchy_ticks
from askac_core.record.history import History

_DPI = 140
_FRAME_MS, _COUPLING_MS, _LAST_FRAME_MS = 130, 600, 3000
_MAP_INCHES, _MARGIN, _HEAD = 3.1, 0.1, 0.4


def telling_steps(history: History, end: int, frames: int) -> list[int]:
    """Steps worth a frame, shared between discoveries and couplings: aimless walking gets none."""
    couplings = [event.step for event in history.events if event.kind == "coupling"]
    late = _spread(couplings, (frames - 1) * 2 // 5)
    early = _spread(history.edges["step"].tolist(), frames - 1 - len(late))
    return sorted({*early, *late, end})


def _spread(steps: list[int], most: int) -> list[int]:
    return [steps[int(at)] for at in np.linspace(0, len(steps) - 1, min(most, len(steps)))]


def gif(panels: Sequence[MapPanel], width: str = "two") -> bytes:
    """A frame for each panel. The tree is shown at the width of two columns, if there is one."""
    panels = [replace(panel, snapshot=placed(panel.snapshot)) for panel in panels]
    sizes = [panel.snapshot.options["size"] for panel in panels]
    height = int(sizes[-1].max(initial=0)) if width == "two" else 0
    nodes = [panel.snapshot.nodes for panel in panels]
    corners = np.concatenate(
        [part[[*_extremes(part["x"]), *_extremes(part["y"])]] for part in nodes]
    )
    frames = [
        _frame(panel, Scene(panel.world, panel.params, corners, picture=True), height)
        for panel in panels
    ]
    # One palette for all, with the exact colours of the screen in it.
    blends = np.array(frames[-1].quantize(96).getpalette(), np.uint8).reshape(-1, 3)
    palette = np.vstack([rgb([*COMMUNITY_COLOURS, *COLOURS.values()]), blends])
    first, *rest = (_indexed(frame, palette) for frame in frames)
    coupled = np.diff([np.count_nonzero(size > 1) for size in sizes[:-1]], prepend=0) > 0
    durations = [*np.where(coupled, _COUPLING_MS, _FRAME_MS).tolist(), _LAST_FRAME_MS]
    file = io.BytesIO()
    first.save(file, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _indexed(frame: Image.Image, palette: np.ndarray) -> Image.Image:
    """Pillow's own look-up is coarse, and would turn white to grey."""
    pixels = np.asarray(frame.convert("RGBA")).view(np.uint32)[..., 0]
    colours, places = np.unique(pixels, return_inverse=True)
    _, nearest = KDTree(palette).query(colours.view(np.uint8).reshape(-1, 4)[:, :3])
    image = Image.fromarray(nearest.astype(np.uint8)[places].reshape(pixels.shape))
    image.putpalette(palette.tobytes())
    return image


def _extremes(values: np.ndarray) -> list[int]:
    return [int(values.argmin()), int(values.argmax())] if len(values) else []


@house_style()
def _frame(panel: MapPanel, scene: Scene, tree_height: int) -> Image.Image:
    """`tree_height` is the last frame's, so that the tree grows against a fixed axis."""
    with_tree = tree_height > 1
    snapshot, plot = panel.snapshot, 0.45 * scene.backdrop.is_plot
    inches, tall = scene.fitted(_MAP_INCHES + 0.6 * with_tree, tallest=2.8)
    tall = max(tall, 1.8 * with_tree)
    size = np.array([WIDTHS["two" if with_tree else "one"], tall + _HEAD + _MARGIN])
    sheet = Sheet(figsize=tuple(size), dpi=_DPI)

    def box(*inches: float) -> tuple[float, float, float, float]:
        return tuple(inches / np.tile(size, 2))

    left = _MARGIN + plot
    canvas = Canvas(sheet.add_axes(box(left, left, inches, tall - plot)), scene, inches)
    moving = actors(panel.world, snapshot)
    canvas.draw_world(moving)
    draw_graph(canvas, snapshot)
    draw_agent(canvas, snapshot)
    title = f"{panel.title} · episode {min(snapshot.moment.episode, panel.params.episodes):,}"
    counts = " · ".join(partition_summary(snapshot, panel.world))
    x = _MARGIN / size[0]
    sheet.text(x, 1 - 0.17 / size[1], wrapped(title, size[0]).split("\n")[0], weight="bold")
    sheet.text(x, 1 - 0.31 / size[1], counts, size=SMALL - 0.5, color=COLOURS["muted"])
    if with_tree:
        left += inches + 0.55
        room = size[0] - left - 0.15, tall - 0.42
        tree = printed_tree(snapshot, "structure", room[0])
        tree = replace(tree, ticks=hierarchy_ticks(tree_height))
        draw_tree(sheet.add_axes(box(left, 0.52, *room)), tree, snapshot, "structure", room)
        sheet.text(left / size[0], 1 - 0.31 / size[1], tree.note, size=SMALL - 0.5)
    agg = FigureCanvasAgg(sheet)
    agg.draw()
    return Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB")
