"""The client against a loopback server that keeps the rules in the service's documentation."""

from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

from workbench import datasets
from workbench.datasets import usgs

LIMIT = 20_000


def catalogue(count):
    """An event every ten minutes from 2015 on, a degree further east each time."""
    order = pd.RangeIndex(count)
    return pd.DataFrame(
        {
            "time": pd.date_range("2015-01-01", periods=count, freq="10min", tz="UTC"),
            "latitude": 50.0,
            "longitude": order % 360 - 179.5,
            "depth": 10.0,
            "mag": order % 4 + 3.0,
            "id": "us" + order.astype(str),
        }
    )


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.queries.append(query)
        status, body = self.answer(url.path, query)
        length = len(body)
        if url.path == "/query" and self.server.faults:
            status, body, length = self.server.faults.pop(0)(body)
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def answer(self, method, query):
        events = self.server.events
        west, east = float(query["minlongitude"]), float(query["maxlongitude"])
        if not -360 <= west < east <= 360 or int(query.get("limit", 1)) > LIMIT:
            return 400, b"Error 400: Bad Request"
        events = events[
            events["time"].between(pd.Timestamp(query["starttime"]), pd.Timestamp(query["endtime"]))
            & ((events["longitude"] - west) % 360 <= east - west)
            & events["latitude"].between(float(query["minlatitude"]), float(query["maxlatitude"]))
            & (events["mag"] >= float(query.get("minmagnitude", "-inf")))
        ]
        if method == "/count":
            return 200, b"%d" % len(events)
        ordered = events if query["orderby"] == "time-asc" else events[::-1]
        page = ordered[int(query["offset"]) - 1 :][: int(query["limit"])]
        return (200, page.to_csv(index=False).encode()) if len(page) else (204, b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(usgs, "BACKOFF_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.events, server.queries, server.faults = catalogue(720), [], []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path):
    address = f"http://127.0.0.1:{server.server_port}"
    return partial(datasets.fetch_earthquakes, start=2015, end=2015, cache=tmp_path, service=address)


def reply(status, text):
    return lambda _: (status, text, len(text))


def test_the_papers_query(server, fetch):
    assert len(fetch(**datasets.PAPER_QUERY)) == 540
    asked = server.queries[-1]
    assert asked["starttime"].startswith("2014-12-29T00:00:00")
    assert asked["endtime"].startswith("2016-01-01T23:59:59")


@pytest.mark.parametrize("count", [LIMIT, LIMIT + 1])
def test_paging_loses_and_repeats_nothing(server, fetch, count, capsys):
    server.events = catalogue(count)
    pd.testing.assert_frame_equal(fetch(), server.events, check_dtype=False)
    assert f"{count}/{count}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "box", ["russia-alaska", "170/-170/0/60", "350/10/0/60", "100/50/0/60", "0/360/0/60"]
)
def test_boxes_across_the_antimeridian_and_greenwich(server, fetch, box):
    assert fetch(box)["id"].tolist() == datasets.select_earthquakes(server.events, box)["id"].tolist() != []


def test_no_events_is_an_empty_catalogue(fetch):
    for _ in ("downloaded", "cached"):
        assert datasets.select_earthquakes(fetch(min_magnitude=9), start=2015, min_magnitude=1).empty


def test_only_a_finished_period_is_cached(server, fetch, tmp_path):
    assert len(fetch(end=None)) == 720
    assert not list(tmp_path.iterdir())
    first = fetch()
    server.events = catalogue(3)
    pd.testing.assert_frame_equal(fetch(), first)
    assert (len(fetch(min_magnitude=4)), len(fetch(refresh=True))) == (2, 3)


def test_a_busy_service_is_tried_again(server, fetch):
    server.faults = [reply(503, b"busy"), reply(429, b"slow down")]
    assert len(fetch()) == 720


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (lambda body: (200, body[:900], len(body)), ConnectionError, "No whole reply"),
        (lambda body: (200, body[:900], 900), ConnectionError, "of 720 events"),
        (reply(204, b""), ConnectionError, "sent 0 of 720"),
        (reply(200, b"<html>Sign in</html>"), ConnectionError, "not the event service"),
        (reply(503, b"busy"), ConnectionError, "answered 503"),
        (reply(400, b"Bad limit"), ValueError, "refused the query: Bad limit"),
    ],
)
def test_a_failed_download_leaves_the_cache_as_it_was(server, fetch, tmp_path, fault, error, message):
    fetch()
    server.faults = [fault] * (usgs.RETRIES + 1)
    with pytest.raises(error, match=message):
        fetch(refresh=True)
    assert len(fetch()) == 720
    assert len(list(tmp_path.iterdir())) == 1


def test_a_sign_in_page_in_place_of_the_count(fetch, monkeypatch):
    monkeypatch.setattr(Service, "answer", lambda *_: (200, b"<html>Sign in</html>"))
    with pytest.raises(ConnectionError, match="not the event service"):
        fetch()


def test_impossible_requests(fetch, monkeypatch):
    with pytest.raises(ValueError, match="is after end"):
        fetch(start=2016)
    monkeypatch.setattr(usgs, "MAX_EVENTS", 100)
    with pytest.raises(ValueError, match="720 events match, over the limit"):
        fetch()
