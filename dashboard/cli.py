"""The `covaria` command."""

import argparse
import logging
import sys
import webbrowser

from waitress import create_server

from dashboard.app import create_app
from dashboard.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser("covaria", description="Serve Covaria, and open it.")
    parser.add_argument("--host", default=Settings.host, help="default: %(default)s")
    parser.add_argument("--port", type=int, default=Settings.port, help="default: %(default)s")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser")
    arguments = parser.parse_args()

    settings = Settings(arguments.host, arguments.port)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app = create_app(settings)
    try:
        server = create_server(app.server, host=settings.host, port=settings.port, threads=8)
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot listen on {settings.host}:{settings.port} ({error}). Try another --port.")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}/"
    print(f"Covaria is at {address} (Ctrl+C stops it)", flush=True)
    if not arguments.no_browser:
        webbrowser.open(address)
    server.run()
