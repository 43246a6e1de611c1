"""How a layout, a callback or a route reaches what the server holds."""

from pathlib import Path

from flask import Blueprint, current_app

from askac_core.service.workbench import Workbench

# Plain HTTP routes, such as downloads. A page's modules add theirs when they are imported.
routes = Blueprint("workbench", __name__)


def workbench() -> Workbench:
    return current_app.config["WORKBENCH"]


def folder() -> Path:
    """The folder that keeps sessions and sweeps."""
    return current_app.config["FOLDER"]
