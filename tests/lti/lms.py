"""An LMS on loopback. Its messages and tokens are lti1p3platform's, which signs and verifies with PyJWT.

It has one registration and one course. All its people are simulated.
"""

import functools
import html
import json
import secrets
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration

from autograder.integrations.lti.tool import Platform

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLE}membership#Learner", f"{ROLE}membership#Instructor"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"


@functools.cache
def key_pair(name="platform"):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode(), key.export_to_pem().decode()


@dataclass
class User:
    id: str
    name: str = ""
    email: str = ""
    number: str = ""
    login: str = ""
    roles: list = field(default_factory=lambda: [LEARNER])
    status: str = "Active"
    sections: list = field(default_factory=list)


@dataclass
class Reply:
    """`body` is sent as it is if it is text or bytes, and else as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


class _Conf(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


def form_page(action, fields):
    inputs = "".join(f'<input type=hidden name="{k}" value="{html.escape(v)}">' for k, v in fields.items())
    page = (
        f'<form method=post action="{html.escape(action)}">{inputs}</form><script>document.forms[0].submit()</script>'
    )
    return Reply(200, page, {"Content-Type": "text/html"})


class Lms:
    """`product` is "moodle", "canvas" or "brightspace", and sets the quirks. Each can also be switched by itself.

    To add a service, put a function from a request to a Reply in `routes`, under the start of its path. To disturb
    one, add to `upsets[path]`: each Reply or function there answers one request in its place.
    """

    def __init__(self, product="moodle", host="127.0.0.1"):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        # To a browser, localhost is another site than 127.0.0.1.
        self.product, self.url = product, f"http://{host}:{self._server.server_port}"
        self.issuer = "https://canvas.instructure.com" if product == "canvas" else self.url
        self.client_id, self.deployment = "client-1", "189:7f95" if product == "canvas" else "3"
        self.context, self.title = "12", "Money and growth 2027"
        self.audience = "https://api.brightspace.com/auth/token" if product == "brightspace" else f"{self.url}/token"
        self.page_size = 50 if product == "canvas" else 1000
        self.quotes = '""'
        self.hides_people, self.has_members, self.key_name = False, True, "platform"
        self.members_url = f"{self.url}/members/12"
        self.line_items_url = f"{self.url}/lineitems" + "?type_id=3" * (product == "moodle")
        self.users, self.links, self.requests, self.upsets = [], [], [], {}
        # What the tool registered. In process, set `tool_keys` to `Tool.key_set()`.
        self.tool, self.tool_keys = {}, None
        self._hints, self._assertions, self._registration_tokens = {}, set(), set()
        self.routes = {
            "/keys": lambda _: Reply(200, self._conf().get_jwks()),
            "/token": self._token,
            "/auth": self._auth,
            "/members/": self._members,
            "/mod/lti/services.php/CourseSection/12/bindings/3/memberships": self._members,
            "/configuration": self._configuration,
            "/registration": self._register,
            "/return": self._return,
            "/frame": lambda r: self._framed(r.query["src"]),
            "/start": lambda r: form_page(self.tool["initiate_login_uri"], json.loads(r.query["login"])),
        }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def registration(self):
        """Return what an administrator would type in."""
        audience = "" if self.audience == f"{self.url}/token" else self.audience
        addresses = (f"{self.url}/{path}" for path in ("auth", "token", "keys"))
        return Platform(self.issuer, self.client_id, (self.url,), *addresses, audience, (self.deployment,))

    def install(self, tool_url):
        """Take the tool's addresses, as from an administrator's hand."""
        self.tool = {
            "initiate_login_uri": f"{tool_url}/lti/login",
            "redirect_uris": [f"{tool_url}/lti/launch"],
            "jwks_uri": f"{tool_url}/lti/keys",
            TOOL_CONFIGURATION: {
                "target_link_uri": f"{tool_url}/lti/launch",
                "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": f"{tool_url}/lti/choose"}],
            },
        }

    def registration_address(self, invitation):
        self._registration_tokens.add(token := secrets.token_urlsafe())
        query = {"openid_configuration": f"{self.url}/configuration", "registration_token": token}
        return f"{invitation}&{urlencode(query)}"

    def login(self, user, link=None, *, choosing=False, **claims):
        """Return the fields with which a browser starts a launch. `claims` overrule.

        `link` is one of `links`. While choosing, it is the one that is being edited.
        """
        configuration = self.tool[TOOL_CONFIGURATION]
        target = (configuration["messages"][0] if choosing else configuration)["target_link_uri"]
        self._hints[hint := json.dumps({"launchid": secrets.token_hex(4)})] = user, link or {}, choosing, target, claims
        deployment = "deployment_id" if self.product == "canvas" else "lti_deployment_id"
        fields = {"iss": self.issuer, "client_id": self.client_id, deployment: self.deployment}
        return fields | {"login_hint": user.id, "lti_message_hint": hint, "target_link_uri": target}

    def start_address(self, login):
        return f"{self.url}/start?{urlencode({'login': json.dumps(login)})}"

    def frame_address(self, address):
        return f"{self.url}/frame?{urlencode({'src': address})}"

    def authenticate(self, query):
        """Return the `id_token` and `state` for a tool's request. As in Moodle, a hint works once."""
        user, link, choosing, target, claims = self._hints.pop(query["lti_message_hint"])
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        assert query.items() >= (fixed | {"login_hint": user.id}).items()
        assert query["redirect_uri"] in self.tool["redirect_uris"]
        conf = self._conf()
        conf.get_registration().set_launch_url(target).set_deeplink_launch_url(target)
        launch, shown = _Launch(SimpleNamespace(get_data=query), conf), self._shown(user)
        launch.set_user_data(user.id, user.roles, shown.name, shown.email)
        launch.set_launch_context_claim(self.context, context_title=self.title)
        launch.set_custom_parameters_claim(self._custom(shown) | link.get("custom", {}))
        launch.set_ags(self.line_items_url, link.get("line_item_url"))
        # Moodle names its list of members only once the course has an activity of the tool.
        if self.has_members and not (self.product == "moodle" and choosing and not self.links):
            launch.set_nrps(self.members_url)
        if choosing:
            launch.set_dl(f"{self.url}/return?course=12&sesskey=k", link.get("title", ""), extra_data="opaque")
        else:
            launch.set_resource_link_claim("link-1")
        extra = {"tool_platform": {"product_family_code": self.product}, "lis": {"person_sourcedid": shown.number}}
        if self.product == "moodle":
            extra["ext"] = {"user_username": shown.login}
        launch.set_extra_claims({CLAIM + name: value for name, value in extra.items()} | claims)
        return {name: value for name, value in launch.lti_launch().items() if name != "launch_url"}

    def sign(self, claims):
        return self._conf().get_registration().platform_encode_and_sign(claims)

    def allows(self, request, *scopes):
        """Return whether the request has an access token with one of the scopes."""
        try:
            return self._conf().validate_token(request.headers["Authorization"].removeprefix("Bearer "), list(scopes))
        except (jwt.PyJWTError, AttributeError):
            return False

    def paged(self, request, items, wrap=lambda page: page):
        """Return one page of a list, with its Link header."""
        start = int(request.query.get("From", 0))

        def link(start, relation):
            address = f"{self.url}{request.path}?{urlencode(request.query | {'From': start})}"
            return f"<{address}>; rel={self.quotes[0]}{relation}{self.quotes[1]}"

        links = [link(start, "current")] * (self.product == "canvas")
        links += [link(start + self.page_size, "next")] * (start + self.page_size < len(items))
        links += [link(0, "first")] * (self.product == "canvas")
        headers = {"Link": ",".join(links).encode().decode("latin-1")} if links else {}
        return Reply(200, wrap(items[start : start + self.page_size]), headers)

    def answer(self, request):
        self.requests.append(request)
        if upsets := self.upsets.get(request.path):
            return upset(request) if callable(upset := upsets.pop(0)) else upset
        if self.product == "canvas" and not request.headers["User-Agent"]:
            return Reply(403)
        start = max((path for path in self.routes if request.path.startswith(path)), key=len, default=None)
        return self.routes[start](request) if start else Reply(204 if request.path == "/favicon.ico" else 404)

    def _conf(self):
        private, public = key_pair(self.key_name)
        registration = _QuickRegistration().set_iss(self.issuer).set_client_id(self.client_id)
        registration.set_deployment_id(self.deployment).set_platform_private_key(private)
        registration.set_platform_public_key(public).set_tool_key_set_url(self.tool.get("jwks_uri"))
        return _Conf(registration=registration.set_tool_key_set(self.tool_keys))

    def _shown(self, user):
        return User(user.id, roles=user.roles, status=user.status) if self.hides_people else user

    def _custom(self, user):
        if self.product != "canvas":
            return {}
        return {"login": user.login or "$Canvas.user.loginId", "sections": json.dumps(user.sections)}

    def _auth(self, request):
        return form_page(request.query["redirect_uri"], self.authenticate(request.query))

    def _token(self, request):
        claims = jwt.decode(request.form["client_assertion"], options={"verify_signature": False})
        is_ours = claims["aud"] == self.audience and claims["iss"] == claims["sub"] == self.client_id
        if not is_ours or claims["jti"] in self._assertions:
            return Reply(400, {"error": "invalid_client"})
        self._assertions.add(claims["jti"])
        return Reply(200, self._conf().get_access_token(request.form))

    def _members(self, request):
        if not (self.has_members and self.allows(request, MEMBERS)):
            return Reply(401)
        if request.headers["Accept"] != "application/vnd.ims.lti-nrps.v2.membershipcontainer+json":
            return Reply(406)

        def member(user):
            told = {"name": user.name, "email": user.email, "lis_person_sourcedid": user.number}
            roles = user.roles
            if self.product == "moodle":
                told["ext_user_username"], roles = user.login, [role.partition("#")[2] for role in roles]
            if request.query.get("rlid") == self.context:
                told["message"] = [{f"{CLAIM}custom": self._custom(user)}]
            return {"user_id": user.id, "roles": roles, "status": user.status} | {k: v for k, v in told.items() if v}

        members = [member(self._shown(user)) for user in self.users]
        return self.paged(request, members, lambda page: {"context": {"id": self.context}, "members": page})

    def _configuration(self, _):
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        told = {
            name: f"{self.url}/{path}" for name, path in (paths | {"registration_endpoint": "registration"}).items()
        }
        if self.product == "brightspace":
            told["authorization_server"] = self.audience
        return Reply(200, told | {"issuer": self.issuer})

    def _register(self, request):
        """It asks for what Moodle's registration_helper does."""
        token, told = request.headers["Authorization"].removeprefix("Bearer "), request.json()
        if token not in self._registration_tokens:
            return Reply(401, "token_already_used")
        assert "id_token" in told["response_types"] and told["token_endpoint_auth_method"] == "private_key_jwt"
        assert told["application_type"] == "web" and told["client_name"] and isinstance(told["redirect_uris"], list)
        assert told[TOOL_CONFIGURATION]["domain"] == urlsplit(told[TOOL_CONFIGURATION]["target_link_uri"]).netloc
        self._registration_tokens.remove(token)
        self.tool = told
        configuration = told[TOOL_CONFIGURATION] | {"deployment_id": self.deployment}
        return Reply(200, told | {"client_id": self.client_id, TOOL_CONFIGURATION: configuration})

    def _return(self, request):
        conf = self._conf()
        claims = conf.tool_validate_and_decode(request.form["JWT"])
        assert (claims["iss"], claims["aud"]) == (self.client_id, self.issuer)
        assert claims[f"{CLAIM}deployment_id"] == self.deployment and claims["nonce"]
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
        for item in conf.validate_deeplinking_resp(request.form):
            path, mark, query = self.line_items_url.partition("?")
            line_item = {"line_item_url": f"{path}/{len(self.links) + 1}/lineitem{mark}{query}"}
            self.links.append(item | (line_item if "lineItem" in item else {}))
        return Reply(200, "<h1>Placed</h1>", {"Content-Type": "text/html"})

    def _framed(self, address):
        script = "addEventListener('message', (event) => (document.title = event.data.subject))"
        page = f'<script>{script}</script><iframe src="{html.escape(address)}" width="100%" height="600"></iframe>'
        return Reply(200, page, {"Content-Type": "text/html"})


class _QuickRegistration(Registration):
    """Reading a private key takes far longer than signing with it, so each is read once."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]

    def get_platform_private_key(self):
        return _loaded(super().get_platform_private_key())

    def platform_encode_and_sign(self, payload, expiration=None):
        return self.encode_and_sign(payload, self.get_platform_private_key(), {"kid": self.get_kid()}, expiration)


@functools.cache
def _loaded(pem):
    return jwt.algorithms.RSAAlgorithm(jwt.algorithms.RSAAlgorithm.SHA256).prepare_key(pem)


def _handler(lms):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            parts, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
            request = SimpleNamespace(method=self.command, path=parts.path, headers=self.headers, body=body)
            request.query, request.form = dict(parse_qsl(parts.query)), dict(parse_qsl(body.decode()))
            request.json = lambda: json.loads(body)
            reply = lms.answer(request)
            content = reply.body if isinstance(reply.body, (str, bytes)) else json.dumps(reply.body)
            content = content.encode() if isinstance(content, str) else content
            try:
                self.send_response(reply.status)
                for name, value in (reply.headers | {"Content-Length": len(content)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)
            except ConnectionError:
                pass  # The tool has stopped waiting.

        do_GET = do_POST = do_PUT = do_DELETE = respond

        def log_message(self, *args):
            pass

    return Handler
