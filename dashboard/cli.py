"""The `covaria` command."""

import argparse
import logging
import sys
import webbrowser
from pathlib import Path

from waitress import create_server

from analytics.data.reading import try_reading
from dashboard.app import create_app
from dashboard.server import is_loopback
from dashboard.settings import GivenFile, Settings


def main() -> None:
    parser = argparse.ArgumentParser("covaria", description="Serve Covaria, and open it.")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table to open")
    parser.add_argument("--host", default=Settings.host, help="default: %(default)s")
    parser.add_argument("--port", type=int, default=Settings.port, help="default: %(default)s")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser")
    arguments = parser.parse_args()

    if arguments.file and not is_loopback(arguments.host):
        parser.error("FILE would be open to other machines. Leave out either FILE or --host.")
    given = arguments.file and _given(arguments.file.expanduser())
    settings = Settings(arguments.host, arguments.port, given=given)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(settings)
    try:
        server = create_server(
            app.server,
            host=settings.host,
            port=settings.port,
            threads=8,
            # Waitress takes in a whole request before the app can refuse it.
            max_request_body_size=settings.limits.file_bytes + 2**20,
        )
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot listen on {settings.host}:{settings.port} ({error}). Try another --port.")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}/"
    print(f"Covaria is at {address} (Ctrl+C stops it)", flush=True)
    if not arguments.no_browser:
        webbrowser.open(f"{address}data" if given else address)
    server.run()


def _given(path: Path) -> GivenFile:
    attempt = try_reading(path)
    if attempt.error and not attempt.can_be_mended:
        sys.exit(f"{path.name}: {attempt.error}")
    if attempt.error:
        print(f"{path.name} needs your attention on the Data page: {attempt.error}")
    return GivenFile(path.name, path.read_bytes())
