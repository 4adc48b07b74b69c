"""The Flask server under the app: who is asking, in which language, and whether they may."""

import ipaddress
import re
import secrets
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication

import flask
from flask_compress import Compress
from werkzeug.wrappers import Request

from analytics.language import LANGUAGES, speaking
from dashboard.calculators.routes import calculator_routes
from dashboard.state.calculators import Shelf
from dashboard.state.services import Services
from dashboard.state.workspace import Workspace
from dashboard.transfers import transfers

COOKIE = "covaria"
PLOTLY = f"/vendor/plotly-{version('plotly')}.min.js"
_YEAR = 365 * 24 * 3600


def create_server(services: Services) -> flask.Flask:
    server = flask.Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = services.settings.limits.file_bytes + 2**20
    server.wsgi_app = _in_the_readers_language(server.wsgi_app)  # type: ignore[method-assign, assignment]
    if not is_loopback(services.settings.host):
        Compress(server)

    @server.before_request
    def refuse_other_sites() -> None:
        request = flask.request
        # Any web page can make a browser call a loopback server under that page's own name.
        hostname = urlsplit(f"//{request.host}").hostname or ""
        if is_loopback(services.settings.host) and not is_loopback(hostname):
            flask.abort(400)
        if request.method == "POST" and request.origin not in (None, request.host_url[:-1]):
            flask.abort(403)

    @server.after_request
    def give_cookie(response: flask.Response) -> flask.Response:
        if "token" in flask.g:
            secure = flask.request.is_secure
            response.set_cookie(
                COOKIE, flask.g.token, _YEAR, httponly=True, samesite="Lax", secure=secure
            )
            response.cache_control.no_store = True
        return response

    @server.get(PLOTLY)
    def plotly_js() -> flask.Response:
        script = files("plotly") / "package_data" / "plotly.min.js"
        return flask.send_file(str(script), max_age=_YEAR)

    server.register_blueprint(transfers(lambda: current_workspace(services)))
    shelf = Shelf(services)
    server.register_blueprint(calculator_routes(shelf, lambda: current_workspace(services)))
    return server


def current_workspace(services: Services) -> Workspace:
    """The workspace of the browser that is asking. Its cookie is stored only as a digest."""
    token = flask.request.cookies.get(COOKIE, "")
    flask.g.token = token if re.fullmatch(r"[\w-]{43}", token) else secrets.token_urlsafe(32)
    workspace = Workspace(services, sha256(flask.g.token.encode()).hexdigest()[:40])
    if services.settings.given:
        workspace.receive(services.settings.given)
    return workspace


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _in_the_readers_language(app: WSGIApplication) -> WSGIApplication:
    def translated(environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ, populate_request=False, shallow=True)
        liked = [code[:2].lower() for code in request.accept_languages.values()]
        codes = (request.cookies.get("language", ""), *liked, "en")
        with speaking(next(code for code in codes if code in LANGUAGES)):
            return app(environ, start_response)

    return translated
