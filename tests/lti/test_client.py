"""Requests to a platform, with each platform's quirks."""

import email.utils
import threading
import time

import pytest
from msgspec.structs import replace

from autograder.integrations.lti import client as module
from autograder.integrations.lti.client import Client, ForeignAddress, NoToken, PlatformError
from autograder.integrations.lti.tool import origin_of

from .lms import MEMBERS, Lms, Reply, User

ACCEPT = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


@pytest.fixture
def lms(request, new_tool, tmp_path):
    with Lms(getattr(request, "param", "moodle")) as lms:
        tool = new_tool(tmp_path)
        lms.tool_keys, lms.client = tool.key_set(), Client(tool, lms.registration())
        lms.users = [User(str(number)) for number in range(120)]
        yield lms


def listed(lms):
    return [
        m["user_id"] for page in lms.client.pages(lms.members_url, MEMBERS, ACCEPT) for m in page.read(dict)["members"]
    ]


def failure(lms):
    with pytest.raises(PlatformError) as caught:
        listed(lms)
    return caught.value


@pytest.mark.parametrize("lms", ["moodle", "canvas", "brightspace"], indirect=True)
@pytest.mark.parametrize("quotes", ['""', "“”", ("", "")])
def test_every_page_is_read_with_one_token(lms, quotes):
    lms.page_size, lms.quotes = 50, quotes
    assert listed(lms) == [user.id for user in lms.users]
    assert [request.path for request in lms.requests] == ["/token", *["/members/12"] * 3]
    assert all(request.headers["User-Agent"].startswith("course-autograder") for request in lms.requests)


@pytest.mark.parametrize("lms", ["brightspace"], indirect=True)
def test_a_wrong_audience_gets_no_token(lms):
    lms.client.platform = replace(lms.client.platform, audience="")
    assert isinstance(error := failure(lms), NoToken) and error.status == 400


def test_a_token_that_stopped_working_is_replaced_once(lms):
    listed(lms)
    lms.upsets["/members/12"] = [Reply(401)]
    assert len(listed(lms)) == 120
    lms.upsets["/members/12"] = [Reply(401)] * 3
    assert failure(lms).status == 401 and len(lms.upsets["/members/12"]) == 1


def test_a_rate_limit_says_how_long_to_wait(lms):
    later = email.utils.formatdate(time.time() + 100, usegmt=True)
    lms.upsets["/members/12"] = [Reply(429, "", {"Retry-After": text}) for text in ("7", later, "soon")] + [Reply(422)]
    errors = [failure(lms) for _ in range(4)]
    assert [error.retry_after for error in errors] == [7, pytest.approx(100, abs=20), None, None]
    assert [error.may_pass for error in errors] == [True, True, True, False]


def test_slow_long_endless_and_garbled_answers_fail(lms, monkeypatch):
    listed(lms)
    monkeypatch.setattr(module, "MOST_BYTES", 1000)
    again = Reply(200, {"members": []}, {"Link": f"<{lms.members_url}>; rel=next"})
    lms.upsets["/members/12"] = [Reply(200, {"members": [], "x": "x" * 2000}), again, Reply(200, b"<html>\xff")]
    lms.upsets["/members/12"].append(Reply(200, {"members": []}, {"Link": "/members/12?from=9;rel=next"}))
    assert [failure(lms).status for _ in range(4)] == [0] * 4
    monkeypatch.setattr(module, "SECONDS", 0.05)
    done = threading.Event()
    lms.upsets["/members/12"] = [lambda _: done.wait(30) and Reply(200, {"members": []})]
    assert failure(lms).may_pass
    done.set()


def test_no_claim_link_or_redirect_leads_to_another_host(lms):
    with Lms() as other:
        lms.upsets["/members/12"] = [
            Reply(200, {"members": []}, {"Link": f'<{other.members_url}>; rel="next"'}),
            Reply(302, "", {"Location": other.members_url}),
            Reply(307, "", {"Location": other.members_url.removeprefix("http:")}),
            Reply(302, "", {"Location": "/members/moved"}),
        ]
        assert [type(failure(lms)) for _ in range(3)] == [ForeignAddress] * 3
        assert len(listed(lms)) == 120
        lms.members_url = other.members_url
        assert isinstance(failure(lms), ForeignAddress) and other.requests == []


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://LMS.example.edu:443/a?b=c", "https://lms.example.edu"),
        ("http://localhost:81", "http://localhost:81"),
        ("http://lms.example.edu", ""),
        ("https://lms.example.edu@other.example/", ""),
        ("https://lms.example.edu\\@other.example/", ""),
        ("https://lms.example.edu; script-src *", ""),
        ("https://lms.example.edu/\n", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_an_address_has_one_reading(url, origin):
    assert origin_of(url) == origin
