"""The manual's configurations, in the real Caddy and nginx on loopback, with a certificate made here."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from ..certificates import self_signed
from ..serving import Server
from ..waiting import until

pytestmark = pytest.mark.slow

# Chromium resolves it to loopback by itself, while the server takes it for any other host.
HOST = "grader.localhost"


def caddy(manual, port):
    site = re.search(r"grader\.example\.edu \{\n(.*?)\n\}", manual, re.DOTALL)[1]
    options = "{\nadmin off\nauto_https off\n}"
    configuration = f"{options}\nhttps://:{port} {{\nbind 127.0.0.1\ntls proxy.pem proxy.key\n{site}\n}}\n"
    return configuration, ["run", "--adapter", "caddyfile", "--config", "proxy.conf"]


def nginx(manual, port):
    location = re.search(r"location / \{.*?\n\}", manual, re.DOTALL)[0]
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    server = f"listen 127.0.0.1:{port} ssl; ssl_certificate proxy.pem; ssl_certificate_key proxy.key; {location}"
    options = "daemon off; master_process off; pid nginx.pid; events {}"
    configuration = f"{options} http {{ access_log access.log; {folders} server {{ {server} }} }}"
    return configuration, ["-p", ".", "-c", "proxy.conf", "-e", "stderr"]


def is_listening(port):
    with contextlib.suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture(params=[caddy, nginx])
def proxied(request, course, repository, tmp_path):
    """The link of a student, by way of the proxy."""
    if not (program := shutil.which(request.param.__name__)):
        pytest.skip(f"{request.param.__name__} is not installed")
    self_signed(tmp_path, "proxy")
    settings = "title: Money\nseed: 41\nroster: roster.csv\nassignments: [{id: interest, title: Interest}]\n"
    course.write({"course.yml": settings, "roster.csv": "id,name\ns1,Simulated One\n"})
    course.run("release")
    with Server(course) as server:
        manual = (repository / "docs/server.md").read_text().replace("127.0.0.1:8000", server.url.partition("//")[2])
        with socket.create_server(("127.0.0.1", 0)) as free:  # Only now, so that nothing else takes it meanwhile.
            port = free.getsockname()[1]
        configuration, arguments = request.param(manual, port)
        (tmp_path / "proxy.conf").write_text(configuration)
        with subprocess.Popen([program, *arguments], cwd=tmp_path, env={"HOME": str(tmp_path)}) as proxy:
            try:
                until(lambda: proxy.poll() is not None or is_listening(port), "the proxy")
                yield server.links()["s1"].replace(server.url, f"https://{HOST}:{port}")
            finally:
                proxy.terminate()


def test_a_student_hands_in_from_the_browser_and_the_terminal(proxied, course, browser, tmp_path):
    # Over the 1 MB that nginx allows by default.
    files = {"name": "interest.ipynb", "mimeType": "application/json"}
    cell = {"cell_type": "code", "source": course.read("solutions/interest/interest.py"), "outputs": ["x" * 2**21]}
    files["buffer"] = json.dumps({"cells": [cell]}).encode()
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(proxied)
        page.get_by_role("link", name="Interest").click()
        page.locator("input[type=file]").set_input_files(files)
        page.get_by_role("button", name="Hand in", exact=True).click()
        expect(page.get_by_role("main")).to_contain_text("2 of 2 public checks passed", timeout=60_000)
        assert page.url.startswith(proxied.partition("/sign-in")[0])
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in context.cookies()] == [(True, True)]

    def submit(**trust):
        environment = os.environ | {"AUTOGRADER_LINK": proxied.replace(HOST, "127.0.0.1"), "no_proxy": "*", **trust}
        command = [sys.executable, "handin.py", "--submit"]
        return subprocess.run(command, cwd=bundle, env=environment, capture_output=True, text=True).stdout

    bundle = shutil.copytree(course / "assignments/interest", tmp_path / "laptop")
    shutil.copy(course / "solutions/interest/interest.py", bundle)
    assert "NOT handed in" in submit()
    assert "2 of 2 public checks passed" in submit(SSL_CERT_FILE=str(tmp_path / "proxy.pem")).partition("SHA-256")[2]
