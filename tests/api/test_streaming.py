"""Bodies that are refused, cut short or stalled, on real sockets."""

import json
import signal
import socket
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from io import BytesIO
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from mifs.jobs.settings import Settings
from mifs_api.server import allow_many_connections
from mifs_api.waiting import MOST_WAITERS
from tests.support.data import EXAMPLE, five_megabytes
from tests.support.deployment import Deployment
from tests.support.fixtures import migrated
from tests.support.servers import until
from tests.support.stores import finish_with_a_file, submit

SUBMIT, DATASETS = "POST /models/v1/mifs", "POST /models/v1/datasets"
FORM = "Content-Type: multipart/form-data; boundary=b"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """An API with no worker, which needs a key."""
    with Deployment(tmp_path_factory.mktemp("guarded"), max_stored_bytes=10_000_000) as deployment:
        deployment.environment["MIFS_MAX_BYTES"] = "20000000"
        service = migrated(Settings(**deployment.settings))
        deployment.http.headers["Authorization"] = f"Bearer {service.keys.create('owner')}"
        service.engine.dispose()
        deployment.start_api()
        yield deployment


def key_of(deployment):
    return f"Authorization: {deployment.http.headers['Authorization']}"


@contextmanager
def begun(deployment, route, *headers):
    """A connection on which only the head of a request has been sent."""
    with socket.create_connection(("127.0.0.1", deployment.port), timeout=30) as connection:
        lines = [f"{route} HTTP/1.1", "Host: localhost", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode())
        yield connection


def answer_on(connection):
    with HTTPResponse(connection) as answer:
        answer.begin()
        return json.load(answer)


@pytest.mark.parametrize("route", [SUBMIT, DATASETS])
@pytest.mark.parametrize("kind", ["Content-Type: text/csv", FORM])
@pytest.mark.parametrize(
    ("has_key", "size", "status", "mend"),
    [
        (False, 5_000_000, 401, "API key"),
        (True, 25_000_000, 413, "MIFS_MAX_BYTES"),
        (True, 15_000_000, 429, "MIFS_MAX_STORED_BYTES"),
    ],
)
def test_a_refusal_needs_no_byte_of_the_body(guarded, route, kind, has_key, size, status, mend):
    headers = [kind, f"Content-Length: {size}", "Expect: 100-continue"]

    with begun(guarded, route, *headers, *[key_of(guarded)] * has_key) as connection:
        assert connection.recv(12, socket.MSG_PEEK) == f"HTTP/1.1 {status}".encode()
        assert mend in answer_on(connection)["detail"]


def test_a_client_that_reads_only_after_sending_everything_sees_the_refusal(guarded):
    request = Request(f"{guarded.url}/models/v1/mifs", 3 * five_megabytes())

    with pytest.raises(HTTPError, match="401") as refusal:
        build_opener(ProxyHandler({})).open(request)

    refusal.value.close()


@pytest.mark.parametrize("sizes", [(1, 999), (4 << 20, 1), (3 << 20, 3 << 20, 5)])
def test_a_body_in_any_pieces_is_stored_as_it_was_sent(embedded, sizes):
    stream = BytesIO(2 * five_megabytes())
    pieces = [stream.read(size) for size in sizes]

    dataset = embedded.http.post("/models/v1/datasets", content=iter(pieces))

    (path,) = embedded.folder.glob(f"data/tables/*/{dataset.json()['Id']}")
    assert path.read_bytes() == b"".join(pieces)
    embedded.http.delete(dataset.headers["Location"])


def test_a_body_of_unknown_length_is_refused_once_it_passes_a_cap(guarded):
    before = guarded.stored()

    assert guarded.submit(iter([five_megabytes()] * 3)).status_code == 429
    assert guarded.stored() == before


def test_a_body_of_unknown_length_is_refused_once_it_passes_the_size_limit(tmp_path):
    with Deployment(tmp_path) as deployment:
        deployment.environment["MIFS_MAX_BYTES"] = "8000000"
        migrated(Settings(**deployment.settings)).engine.dispose()
        deployment.start_api()
        before = deployment.stored()

        for route in ("/models/v1/mifs", "/models/v1/datasets"):
            refusal = deployment.http.post(route, content=iter([five_megabytes()] * 2))

            assert refusal.status_code == 413
            assert "MIFS_MAX_BYTES" in refusal.json()["detail"]
        assert deployment.stored() == before


@pytest.mark.parametrize(
    ("framing", "start"),
    [("Content-Length: 9000000", b""), ("Transfer-Encoding: chunked", b"ffffff\r\n")],
)
@pytest.mark.parametrize("is_storing", [False, True])
def test_an_upload_that_is_cut_off_stores_nothing(server, framing, start, is_storing):
    before, refusals = server.stored(), server.log.count('"status": 400')

    with begun(server, SUBMIT, framing) as connection:
        connection.sendall(start + (five_megabytes() if is_storing else EXAMPLE.read_bytes()))
        until(lambda: not is_storing or server.stored() != before)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100) == b""

    until(lambda: server.log.count('"status": 400') > refusals)
    assert server.stored() == before


def test_stalled_requests_without_a_key_hold_up_nothing(guarded):
    stalls = [(SUBMIT, "Content-Length: 5000000"), ("POST /sign-in", "Content-Length: 100")]
    stalls.append(("POST /sign-in", "Transfer-Encoding: chunked"))
    allow_many_connections()

    with ExitStack() as stalled:
        for route, framing in stalls * 400:
            kind = "Content-Type: application/x-www-form-urlencoded"
            stalled.enter_context(begun(guarded, route, kind, framing))

        assert guarded.http.get("/healthz").status_code == 200
        assert guarded.submit().status_code == 202


def test_stalled_uploads_hold_up_only_uploads(guarded):
    with ExitStack() as stalled:
        for _ in range(MOST_WAITERS + 50):
            stalled.enter_context(begun(guarded, SUBMIT, key_of(guarded), "Content-Length: 9999"))

        assert guarded.http.get("/models/v1/jobs").status_code == 200


def test_a_silent_client_is_dropped_but_a_long_poll_lasts_until_the_server_stops(deploy):
    deployment = deploy(idle_seconds=0.5)
    api = deployment.start_api()
    job_id = deployment.submit().json()["Id"]

    with ExitStack() as stack:
        route = f"GET /models/v1/jobs/{job_id}?wait=300"
        polls = [stack.enter_context(begun(deployment, route)) for _ in range(200)]
        mute = stack.enter_context(socket.create_connection(("127.0.0.1", deployment.port), 30))
        upload = stack.enter_context(begun(deployment, SUBMIT, "Content-Length: 9000000"))
        upload.sendall(five_megabytes())

        assert mute.recv(100) == upload.recv(100) == b""
        api.send_signal(signal.SIGTERM)
        assert {answer_on(poll)["Status"] for poll in polls} == {"queued"}

    assert api.wait(30) == 0
    assert deployment.stored()[:2] == (1, 1)
    assert "Traceback" not in deployment.log


def test_a_file_of_several_chunks_is_sent_whole(new_settings, open_service, tmp_path):
    service, content = open_service(new_settings("s3")), 3 * five_megabytes()
    job_id = submit(service)
    finish_with_a_file(service, service.transitions.claim(job_id), content)

    with Deployment.of(service.settings, tmp_path) as deployment:
        deployment.start_api()
        route = f"/models/v1/jobs/{job_id}/files/made.csv"

        assert deployment.http.head(route).headers["Content-Length"] == str(len(content))
        assert deployment.http.get(route).content == content


def test_what_is_not_http_gets_a_problem_document(guarded):
    with begun(guarded, "GET /models/v1/jobs?status=größer") as connection:
        assert "percent-encode" in answer_on(connection)["detail"]
