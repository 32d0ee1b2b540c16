import functools
import http.server
import json
import os
import threading

import pytest

LABELS = ["positive", "negative", "neutral"]
SENTENCE = "The economy is showing signs of recovery after a long downturn."


class StandIn(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        known = self.path == "/api/chat" and request["model"] == "small"
        reply = "Positive." if len(request["messages"]) > 2 else "Hmm."
        self.send_response(200 if known else 404)
        self.end_headers()
        answer = {"message": {"content": reply}, "done": True} if known else {"error": "model not found"}
        self.wfile.write(json.dumps(answer).encode())


def assert_client_works(client, server, model, acceptable):
    send = functools.partial(client.post, server=server)
    messages = client.build_messages(client.system_prompt(LABELS), [], SENTENCE)
    assert client.classify(messages, LABELS, model, send) in acceptable
    with pytest.raises(RuntimeError, match="not found"):
        client.classify(messages, LABELS, "absent", send)
    request = {"model": model, "messages": messages, "options": {"temperature": 0}}
    assert client.read_reply(send(request)) == client.read_reply(send(request | {"stream": False}))


def test_the_client_speaks_http(solution):
    with http.server.HTTPServer(("127.0.0.1", 0), StandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert_client_works(solution("prompting"), f"http://127.0.0.1:{server.server_port}", "small", ["positive"])
        finally:
            server.shutdown()


@pytest.mark.slow
@pytest.mark.skipif("OLLAMA_TEST_MODEL" not in os.environ, reason="set OLLAMA_TEST_MODEL to a model of your own Ollama")
def test_a_real_ollama_classifies_the_lectures_sentence(solution):
    client = solution("prompting")
    # Which label is right is the model's business, and a small one gets it wrong.
    assert_client_works(client, client.OLLAMA, os.environ["OLLAMA_TEST_MODEL"], LABELS)
