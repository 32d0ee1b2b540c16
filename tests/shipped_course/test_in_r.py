"""In plain R, the handouts' code gives the lecture's numbers, and the given helpers do what Python's do."""

import http.server
import json
import os
import random
import re
import subprocess
import threading

import numpy as np
import pytest

from tests.shipped import REPOSITORY

pytestmark = [pytest.mark.needs_r, pytest.mark.slow]

SENTENCE = "The economy is showing signs of recovery after a long downturn."
# Prompting needs a server, and has a test of its own.
PRINTED = {
    "attention": ["0.8829561 0.1170439", "8.829561 1.468176"],
    "backpropagation": ["5 15 25 -10 -30 -50 -60 -30"],
    "cross_entropy": ["0.3566749 1.2039728", "2.182179"],
    "embeddings": ["0.9851844", '"queen"'],
    "gradient_descent": ["1 0.600000 5.760000000", "3 1.464000 2.359296000", "20 2.965412 0.001196305"],
    "neural_network": ['"hooray" "alas" "alas" "hooray"'],
    "positional_encoding": ["0.5 0.5", "0.9058207 1.320984", "0.8982485 1.287976"],
    "scaling": ["174,604,259,328", "40.0 0.5"],
    "temperature": ["0.4743528 0.2195827 0.1792885 0.1267761", "0.933333333 0.042857143 0.019047619 0.004761905"],
    "transformer": ["[1] 346", "0.01060187"],
    "word2vec": ['"father" "mother" "brother" "niece" "uncle"'],
}


def run_r(name, code):
    done = subprocess.run(
        ["Rscript", "--vanilla", "-"],
        input=f'source("{name}.R")\n{code}\n',
        cwd=REPOSITORY / "solutions" / name,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def handout_code(name):
    return re.search(r"```r\n(.*?)```", (REPOSITORY / "solutions" / name / "README.md").read_text("utf-8"), re.S)[1]


@pytest.mark.parametrize("name", PRINTED)
def test_the_code_in_the_handout_prints_the_worked_example(name):
    printed = " ".join(run_r(name, handout_code(name)).split())
    assert [part for part in PRINTED[name] if part not in printed] == []


@pytest.mark.parametrize("name", [*PRINTED, "prompting"])
def test_both_languages_ask_the_same_questions(name):
    python, r = ((REPOSITORY / "solutions" / name / f"{name}.{suffix}").read_text("utf-8") for suffix in ("py", "R"))
    python, r = (re.sub(r" ?(=|<-) ?", "=", text[text.index("# Question 1.") :]).lower() for text in (python, r))
    assert r == python


def test_the_small_model_is_the_same_in_both_languages(solution):
    model = solution("transformer").small_model()
    parts = [model["embedding"], *(part for layer in model["layers"] for part in layer.values()), model["unembedding"]]
    numbers = np.array(run_r("transformer", "cat(unlist(small_model()))").split(), dtype=float)
    assert numbers.tolist() == np.concatenate([part.numpy().ravel("F") for part in parts]).tolist()


def test_json_survives_a_round_trip_through_the_given_helpers(tmp_path):
    draw = random.Random(5)

    def text():
        return "".join(draw.choices('ab u0,:"\\/{}[]\n\t\r\b\f\x01<é€😀\u2028', k=draw.randrange(8)))

    def value(depth):
        if depth and draw.random() < 0.7:
            items = [value(depth - 1) for _ in range(draw.randrange(4))]
            return draw.choice([items, {f"{number}{text()}": item for number, item in enumerate(items)} or []])
        return draw.choice([text(), text(), True, False, 0, -12, 0.25, 1e-7])

    values = [value(3) for _ in range(150)]
    lines = [json.dumps(item, ensure_ascii=draw.random() < 0.5) for item in values]
    (tmp_path / "values").write_text("\n".join(lines) + "\n", "utf-8")
    code = f'for (line in readLines("{tmp_path}/values", encoding = "UTF-8")) writeLines(to_json(from_json(line)))'
    assert [json.loads(line) for line in run_r("prompting", code).split("\n")[:-1]] == values


@pytest.fixture
def ollama():
    """Yield the address of a stand-in for Ollama, and the requests that it has had."""
    requests = []

    class StandIn(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            known = self.path == "/api/chat" and request["model"] == "gemma3"
            self.send_response(200 if known else 404)
            self.end_headers()
            reply = "Positive." if len(request["messages"]) > 2 else 'Hmm, "€"\n'
            answer = {"message": {"content": reply}, "done": True} if known else {"error": "model not found"}
            self.wfile.write(json.dumps(answer, ensure_ascii=False).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_the_handouts_sentiment_call_sends_what_pythons_sends(ollama, solution):
    address, requests = ollama
    code = handout_code("prompting").replace('source("prompting.R")', f'OLLAMA <- "{address}"')
    code += 'cat(tryCatch(classify(list(), labels, "absent"), error = conditionMessage))'
    assert run_r("prompting", code) == '[1] "positive"\nOllama says: model not found'

    client, labels = solution("prompting"), ["positive", "negative", "neutral"]
    messages = client.build_messages(client.system_prompt(labels), [], SENTENCE)
    client.classify(messages, labels, "gemma3", lambda request: client.post(request, address))
    assert len(requests) == 5 and requests[:2] == requests[3:]
