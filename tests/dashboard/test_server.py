import pytest

from tests.dashboard.client import Client


@pytest.mark.parametrize(
    ("accepted", "cookie", "language"),
    [
        ("fr-BE,fr;q=0.9,en;q=0.8", "", "fr"),
        ("de,en;q=0.5,fr;q=0.3", "", "en"),
        ("fr", "en", "en"),
        ("", "xx", "en"),
    ],
)
def test_the_language_follows_the_switch_then_the_browser(client, accepted, cookie, language):
    client.http.set_cookie("language", cookie)
    page = client.http.get("/", headers={"Accept-Language": accepted})
    assert f'<html lang="{language}">' in page.text


def test_other_sites_are_refused(client):
    assert client.http.get("/health").status_code == 200
    assert client.http.get("/", headers={"Host": "other.example"}).status_code == 400
    posted = client.http.post("/_dash-update-component", headers={"Origin": "http://other.example"})
    assert posted.status_code == 403


def test_a_workspace_belongs_to_one_browser(app, client):
    saved = client.open("/regression?tab=diagnostics", action="save")
    assert "Cholesterol (your copy)" in str(saved.fields["data"]["data"])
    assert client.http.get_cookie("covaria").http_only
    stranger = Client(app).open(saved.address)
    assert "aren't in this browser's workspace" in stranger.errors["data"]
    assert not stranger.figures and "your copy" not in str(stranger.reply)


def test_an_unknown_address_says_so(client):
    assert "There is no page at this address." in client.open("/nowhere").text
