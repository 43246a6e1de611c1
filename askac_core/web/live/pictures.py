"""A Gymnasium environment's own picture of the present state."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO

from PIL import Image

from askac_core.web.live.context import FrameContext
from askac_core.web.live.markup import render
from askac_core.worlds.base import World

_LARGEST = (360, 360)  # pixels


def picture_part(context: FrameContext) -> str:
    observation = tuple(context.snapshot.observation)
    return _picture(context.world, observation) if observation else ""


@lru_cache(maxsize=64)
def _picture(world: World, observation: tuple[float, ...]) -> str:
    if (pixels := world.picture(list(observation))) is None:
        return ""
    image, file = Image.fromarray(pixels).convert("RGB"), BytesIO()
    image.thumbnail(_LARGEST)
    image.save(file, "JPEG", quality=85)
    return render("picture", content=b64encode(file.getvalue()).decode(), size=image.size)
