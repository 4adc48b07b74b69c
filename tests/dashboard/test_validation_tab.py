import time

import pytest

ADDRESS = "/logistic?tab=validation"


def finished(client, address):
    screen = client.open(address, action="bootstrap")
    while "refresh" in screen.reply:
        time.sleep(0.05)
        screen = client.open(address)
    return screen


@pytest.mark.parametrize("path", ["/regression", "/logistic", "/ordinal", "/survival"])
def test_the_bootstrap_shows_only_for_the_options_it_ran_on(client, path):
    address = f"{path}?tab=validation&resamples=20&select=backward"
    done = finished(client, address)
    assert "Optimism" in done.text and "How often each term" in done.text
    assert "corrected" in done.figures
    assert "Optimism" not in client.open(f"{address}&criterion=aic").text


def test_cancel_stops_the_work(client):
    address = f"{ADDRESS}&resamples=10000&select=stepwise"
    assert "<progress" in client.open(address, action="bootstrap").markup
    assert "Run the bootstrap" in client.open(address, action="bootstrap:cancel").text


def test_the_breast_cohorts_are_the_worked_example_of_external_validation(client):
    screen = client.open("/survival?data=breast_rotterdam&tab=validation&check=other")
    assert "Patients 686" in screen.text and {"external", "decision"} <= set(screen.figures)
    unmatched = client.open(f"{screen.address}&columns.age=")
    assert "match every column" in unmatched.text and "external" not in unmatched.figures
