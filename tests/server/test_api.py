import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import sentwise
from sentwise.server import schemas

DOCUMENTS = [
    {"id": 7, "title": "Lights", "text": "Falls are common. We tested lamps. Fewer fell.", "n": 3},
    {"sentences": ["One. Still one.", "Costs rose \U0001f4c8."], "meta": {"doi": "10.5555/1"}},
    {"abstract": "RESULTS: We enrolled adults. CONCLUSIONS: Lamps help."},
    {"text": ""},
    {"text": "Half a pair \ud83d stays one code point."},
]


def post(client, route, body):
    content = body if isinstance(body, bytes) else json.dumps(body)
    return client.post(route, content=content, headers={"content-type": "application/json"})


@pytest.mark.parametrize(
    ("task", "options", "flags"),
    [
        ("label", {}, []),
        ("label", {"ignore_headings": True}, ["--ignore-headings"]),
        ("summarize", {}, []),
        ("summarize", {"sentences": 1}, ["--sentences", 1]),
        ("summarize", {"words": 4}, ["--words", 4]),
    ],
)
def test_records_are_the_commands(client, cli, model_folder, task, options, flags):
    lines = "".join(json.dumps(document) + "\n" for document in DOCUMENTS)
    printed = cli(task, "-", "-m", model_folder, *flags, stdin=lines).stdout.splitlines()
    answer = post(client, f"/v1/{task}", {"documents": DOCUMENTS, **options})
    assert answer.json() == {"documents": [json.loads(line) for line in printed]}
    # Every field that is written is one that the OpenAPI document names.
    assert schemas.Records(**answer.json()).model_dump(exclude_unset=True) == answer.json()


def test_clients_at_once_each_get_their_own_records_in_order(client, model):
    def texts(who):
        return [f"Client {who} enrolled {n} adults. Risk fell." for n in range(9)]

    def ask(who):
        return post(client, "/v1/label", {"documents": [{"text": t} for t in texts(who)]}).json()

    with ThreadPoolExecutor(6) as pool:
        for who, answer in enumerate(pool.map(ask, range(6))):
            expected = [model.label(text).to_dict()["sentences"] for text in texts(who)]
            assert [record["sentences"] for record in answer["documents"]] == expected


def test_no_documents_get_no_records(client):
    assert post(client, "/v1/label", {"documents": []}).json() == {"documents": []}


def test_a_malformed_request_is_told_its_fault(client):
    good = {"text": "Fine."}
    for body, status, words in [
        (b'{"documents": [', 400, "cut off"),
        (b'{"documents": [}]}', 400, "column 16"),
        (b'{"documents": [{"text": "caf\xe9"}]}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nesting"),
        (b"", 422, "must be a JSON object"),
        ([good], 422, "must be a JSON object"),
        (good, 422, "documents: Field required"),
        ({"documents": "Fine."}, 422, "documents: Input should be a valid list"),
        ({"documents": [good, "Fine."]}, 422, "documents[1]: a document must be an object"),
        ({"documents": [{"txt": "Fine."}]}, 422, 'with "text", "sentences" or "abstract"'),
        ({"documents": [good, {"text": 5}]}, 422, 'documents[1]: "text" must be a string, not 5'),
        ({"documents": [{"sentences": ["A.", 2]}]}, 422, "sentence 2 must be a string"),
        ({"documents": [good] * 1001}, 422, "at most 1000"),
        ({"documents": [good], "ignore_heading": True}, 422, "ignore_heading: Extra"),
        ({"documents": [good], "\ud83d": True}, 422, "must be a JSON object"),
    ]:
        answer = post(client, "/v1/label", body)
        assert answer.status_code == status, words
        assert words in answer.json()["detail"]


def test_a_summarys_length_and_abstract_are_checked(client):
    for options, words in [
        ({"sentences": 0}, "sentences: Input should be greater"),
        ({"words": "many"}, "words: Input should be a valid integer"),
        ({"sentences": 2, "words": 9}, "not both"),
        ({"documents": [{"text": "Fine.", "abstract": 5}]}, 'documents[0]: "abstract" must be'),
    ]:
        answer = post(client, "/v1/summarize", {"documents": [], **options})
        assert answer.status_code == 422
        assert words in answer.json()["detail"]


def test_curls_default_content_type_is_named_as_the_fault(client):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    answer = client.post("/v1/label", content=b'{"documents": []}', headers=headers)
    assert answer.status_code == 415
    assert "application/json" in answer.json()["detail"]


def test_a_model_with_no_summary_head_says_so(serve, tiny_model):
    client = serve(sentwise.load(tiny_model))
    answer = post(client, "/v1/summarize", {"documents": [{"text": "Falls are common."}]})
    assert answer.status_code == 422
    assert "cannot summarize" in answer.json()["detail"]
    assert client.get("/page/settings").json()["tasks"] == ["label"]


def test_openapi_has_only_the_public_routes_and_its_examples_run(client):
    openapi = client.get("/openapi.json").json()
    assert set(openapi["paths"]) == {"/v1/label", "/v1/summarize", "/healthz", "/metrics"}
    for route, name in [("/v1/label", "LabelRequest"), ("/v1/summarize", "SummarizeRequest")]:
        [example] = openapi["components"]["schemas"][name]["examples"]
        assert post(client, route, example).json()["documents"][0]["sentences"]
