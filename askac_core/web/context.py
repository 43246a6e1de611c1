"""How a layout, a callback or a route reaches what the server holds."""

from pathlib import Path

from flask import Blueprint, Response, current_app
from pydantic import ValidationError

from askac_core.errors import InputError
from askac_core.service.workbench import Workbench

# Plain HTTP routes, such as downloads. A page's modules add theirs when they are imported.
routes = Blueprint("workbench", __name__)


@routes.errorhandler(InputError)
@routes.errorhandler(ValidationError)
def refusal(error: Exception, status: int = 400) -> Response:
    """Answer a bad request with its cause, as plain text."""
    return Response(str(error), status, mimetype="text/plain")


def workbench() -> Workbench:
    return current_app.config["WORKBENCH"]


def folder() -> Path:
    """The folder that keeps sessions and sweeps."""
    return current_app.config["FOLDER"]
