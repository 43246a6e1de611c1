"""The route that a watching page asks for frames. A frame is a set of named parts."""

from typing import Any

from flask import Response, request

from askac_core.errors import InputError
from askac_core.service.view import SessionView
from askac_core.web.context import routes, workbench
from askac_core.web.live.commands import Commands
from askac_core.web.live.context import FrameContext
from askac_core.web.live.inspector import inspector_parts, show_coupling
from askac_core.web.live.map_parts import agent_part, map_parts
from askac_core.web.live.markup import render
from askac_core.web.live.packing import pack
from askac_core.web.live.panels import clock_parts, control_parts, curves_part, record_parts
from askac_core.web.live.pictures import picture_part
from askac_core.web.live.skills import skills_parts
from askac_core.web.live.sources import WorkerSource
from askac_core.web.live.tree import branch_parts, tree_part
from askac_core.web.live.view import FrameRequest
from askac_core.web.worlds.choices import choice_of, world_choices
from askac_core.worlds.base import World
from askac_core.worlds.catalog import BUILT_IN

_PATIENCE = 0.1  # seconds for which a request waits for news of a busy session


@routes.post("/live/<session_id>/frame")
def frame(session_id: str) -> Response:
    """Carry out a page's commands, and answer with the parts that it does not have yet."""
    asked = FrameRequest.model_validate_json(request.get_data())
    try:
        session = before = workbench().view(session_id)
        reply = Commands(workbench(), session_id, asked.view)(asked.commands)
        if "go" in reply:
            return _answer(reply, {}, {})
        if asked.commands:
            session = workbench().carried_out(session_id, _PATIENCE)
        elif asked.version == str(session.version) and session.busy:
            session = workbench().wait(session_id, session.version, _PATIENCE)
    except InputError as error:
        return _answer({"refusal": str(error)}, {}, {})
    version = str(session.version)
    if asked.version == version and not asked.commands:
        return Response(status=204)

    view = asked.view.model_copy(update=reply.get("look"))
    if shown := show_coupling(view, session):
        reply["look"], view = reply.get("look", {}) | shown, view.model_copy(update=shown)
    context = FrameContext(WorkerSource(workbench(), session), view)
    # A step is shown on the map first, and the panels follow in a frame of their own.
    stepped = {command.name for command in asked.commands} == {"step"}
    slow_parts = not stepped and (asked.slow_parts or not session.playing)
    if stepped and asked.have and _share_graph(before, session):
        parts = {"agent": agent_part(context)} | branch_parts(context) | clock_parts(context)
    else:
        parts = _parts(context, slow_parts, asked.whole_page)
    # The menu reads the store, which is too slow for every frame.
    if asked.whole_page and (view.menu_of != context.world.name or "worlds" not in asked.have):
        parts["worlds"] = _worlds_menu(context.world)
        reply["look"] = reply.get("look", {}) | {"menu_of": context.world.name}
    lacking = context.unanswered or stepped
    head = {
        # A frame that lacks something has no version, so that the page asks again.
        "version": None if lacking else version,
        "busy": session.busy or lacking,
        "playing": session.playing,
    }
    return _answer(head | reply, parts, asked.have)


def _share_graph(one: SessionView, other: SessionView) -> bool:
    """Whether only the agent has moved: a worker does not send a large graph with every step."""
    return bool(one.snapshot and other.snapshot and one.snapshot.nodes is other.snapshot.nodes)


def _worlds_menu(world: World) -> str:
    chosen = choice_of(world.source)
    return render("worlds", choices=world_choices(), chosen=chosen, name=world.name, about=BUILT_IN)


def _answer(head: dict[str, Any], parts: dict[str, Any], have: dict[str, int]) -> Response:
    return Response(pack(head, parts, have), mimetype="application/octet-stream")


def _parts(context: FrameContext, slow_parts: bool, whole_page: bool) -> dict[str, Any]:
    parts = map_parts(context) | branch_parts(context) | clock_parts(context)
    if slow_parts:
        parts["tree"] = tree_part(context)
    if slow_parts and whole_page:
        parts |= (
            inspector_parts(context)
            | record_parts(context)
            | control_parts(context)
            | skills_parts(context)
            | {"curves": curves_part(context), "picture": picture_part(context)}
        )
    return parts
