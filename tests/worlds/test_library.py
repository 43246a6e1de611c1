import pytest

from askac_core import InputError, load_world
from askac_core.worlds.library import WorldLibrary


def test_worlds_are_kept_once_each_and_never_overwritten(tmp_path):
    library = WorldLibrary(tmp_path / "worlds")
    short, long = load_world("SG\n..\n"), load_world("S.\n.G\n")
    kept = [library.keep(world) for world in (short, long, long, load_world("taxi"))]
    assert [world.name for world in kept] == ["map", "map (2)", "map (2)", "taxi"]
    assert [library.load(key).source for key in library.names()] == [short.source, kept[1].source]
    first, second = library.names()
    library.delete(first)
    assert library.names() == {second: "map (2)"}
    for key in (first, f"../worlds/{second}"):
        with pytest.raises(InputError, match="no such world"):
            library.load(key)
