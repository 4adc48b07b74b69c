"""What travels outside the page's one callback: the grid's rows and scripts."""

from collections.abc import Callable
from importlib.metadata import distribution
from typing import Any

import flask

from analytics import InputError
from dashboard.components import grid
from dashboard.state.workspace import Workspace


def transfers(workspace: Callable[[], Workspace]) -> flask.Blueprint:
    routes = flask.Blueprint("transfers", __name__)

    @routes.errorhandler(InputError)
    def refuse(error: InputError) -> dict[str, str]:
        return {"problem": str(error)}

    # Importing dash_ag_grid would add its 1.3 MB to every page. Its enterprise code isn't served.
    @routes.get(f"{grid.SCRIPTS}/<any('dash_ag_grid.min.js', 'async-community.js'):name>")
    def grid_script(name: str) -> flask.Response:
        script = distribution("dash-ag-grid").locate_file(f"dash_ag_grid/{name}")
        return flask.send_file(str(script), max_age=365 * 24 * 3600)

    @routes.post(grid.ROWS)
    def rows() -> dict[str, Any]:
        asked, own = flask.request.json, workspace()
        try:
            return grid.rows_in_view(own, own.open(asked["data"]), asked)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError):
            flask.abort(400)

    return routes
