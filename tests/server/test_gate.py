import json
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families


def label(client, *texts, **options):
    return client.post("/v1/label", json={"documents": [{"text": t} for t in texts]}, **options)


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def start_request(client, length, body):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    head = "POST /v1/label HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n{body}".encode())
    return connection


def test_a_body_over_the_limit_is_refused_with_or_without_a_stated_length(serve):
    client = serve(max_body=100)
    headers = {"content-type": "application/json"}
    fits = b'{"documents": []}'.ljust(100)
    assert client.post("/v1/label", content=fits, headers=headers).status_code == 200
    for content in (fits + b" ", iter([fits, b" "])):
        answer = client.post("/v1/label", content=content, headers=headers)
        assert answer.status_code == 413
        assert "limit of 0.0001 MB" in answer.json()["detail"]


def test_a_client_that_sends_everything_first_still_reads_its_refusal(client):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refused:
        opener.open(str(client.base_url.join("/v1/label")), b" " * 30_000_000)
    assert refused.value.code == 413


def test_a_full_queue_refuses_more_while_health_answers(serve, held):
    client = serve(held, max_queue=3)
    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(label, client, "Wait.") for _ in range(3)]
        wait_until(lambda: metric(client, "sentwise_queue_length", queue="api") == 3)
        refused, health = label(client, "One more."), client.get("/healthz")
        held.release.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert health.json() == {"status": "ok"}
    assert [future.result().status_code for future in waiting] == [200] * 3
    assert label(client, "One more.").status_code == 200


def test_a_short_request_does_not_wait_for_all_of_a_long_one(serve, held):
    client = serve(held, threads=1)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(label, client, "Wait.", *["Long."] * 200)
        assert held.entered.acquire(timeout=60)
        pool.submit(label, client, "Short.")
        wait_until(lambda: metric(client, "sentwise_queue_length", queue="api") == 2)
        held.release.set()
    assert "Long." in held.texts[held.texts.index("Short.") :]


def test_work_stops_when_its_client_leaves(serve, held):
    client = serve(held, threads=1)
    body = json.dumps({"documents": [{"text": "Wait."}] * 200})
    with start_request(client, len(body), body):
        assert held.entered.acquire(timeout=60)
    client.get("/healthz")
    held.release.set()
    wait_until(lambda: metric(client, "sentwise_requests_total", status="499"))
    assert len(held.texts) < 200


def test_a_stalled_body_gives_up_its_place(serve):
    client = serve(max_queue=1, stall_seconds=0.5)
    with start_request(client, 100, "{") as stalled:
        assert stalled.recv(1000).startswith(b"HTTP/1.1 408")
    assert label(client, "Next.").status_code == 200


def test_the_key_guards_the_work_but_not_health_or_the_page(serve):
    client = serve(api_key="sesame")
    for key in ({}, {"authorization": "Bearer sesam"}, {"authorization": b"Bearer s\xe9"}):
        answer = label(client, "Text.", headers=key)
        assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
    for method, route in [("GET", "/metrics"), ("GET", "/page/settings"), ("POST", "/page/read")]:
        assert client.request(method, route).status_code == 401
    for route in ("/", "/healthz", "/docs", "/page/assets/page.js"):
        assert client.get(route).status_code == 200
    assert client.get("/openapi.json").json()["security"] == [{"key": []}]
    proxied = {"authorization": "bearer sesame", "host": "sentwise.example"}
    assert label(client, "Text.", headers=proxied).status_code == 200


def test_other_websites_cannot_drive_a_local_server(client):
    own = f"http://{client.base_url.netloc.decode()}"
    for headers, status in [
        ({"host": "localhost:9"}, 200),
        ({"host": "[::1]:9"}, 200),
        ({"origin": own}, 200),
        ({"origin": "https://proxy.example", "sec-fetch-site": "same-origin"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "127.0.0.1.other.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ]:
        assert label(client, "Text.", headers=headers).status_code == status, headers


def test_metrics_count_requests_and_take_no_name_from_one(client):
    label(client, "One.", "Two.")
    client.post("/v1/label", json={})
    assert client.get("/private-words").status_code == 404
    assert metric(client, "sentwise_documents_total", route="/v1/label") == 2
    assert metric(client, "sentwise_requests_total", route="/v1/label", status="200") == 1
    assert metric(client, "sentwise_requests_total", route="/v1/label", status="422") == 1
    assert metric(client, "sentwise_request_seconds_count", route="/v1/label") == 1
    assert "private" not in client.get("/metrics").text


def test_a_failure_is_logged_without_the_text_and_frees_its_place(serve, held, caplog):
    client = serve(held, max_queue=1)
    answer = label(client, "Fine.", "Fail on private words.")
    assert answer.status_code == 500
    assert "ValueError in /v1/label" in caplog.text
    assert "private" not in caplog.text + answer.text
    assert label(client, "Fine.").status_code == 200
