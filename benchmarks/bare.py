"""A Dash app that does next to nothing, as the floor for the classroom benchmark."""

from dash import Dash, Input, Output, dcc, html
from waitress import create_server

app = Dash(__name__)
app.layout = html.Div([dcc.Store("request"), dcc.Store("reply")])


@app.callback(Output("reply", "data"), Input("request", "data"))
def line(slope: float) -> dict[str, object]:
    return {"data": [{"y": [slope * x for x in range(100)]}]}


if __name__ == "__main__":
    server = create_server(
        app.server, listen="127.0.0.1:0", threads=8, connection_limit=900, asyncore_use_poll=True
    )
    print(f"At http://127.0.0.1:{server.effective_port}/", flush=True)
    server.run()
