"""Registers the tool with a platform: by dynamic registration, or from what an administrator types in."""

from __future__ import annotations

from typing import Any

import msgspec

from autograder.integrations.lti import memberships
from autograder.integrations.lti.claims import CANVAS_FIELDS, text_at
from autograder.integrations.lti.client import PlatformError, fetch
from autograder.integrations.lti.tool import Platform, Tool, origin_of, require_origin
from autograder.kit.errors import UserError

_GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCOPES = [
    memberships.SCOPE,
    *(_GRADES + name for name in ("lineitem", "lineitem.readonly", "result.readonly", "score")),
]
_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_BLACKBOARD = "https://developer.blackboard.com/api/v1"
# Each product's issuer, and its addresses for logins, tokens and keys, and the audience. The hosted ones are meant.
PRODUCTS = {
    "canvas": (
        "https://canvas.instructure.com",
        "https://sso.canvaslms.com/api/lti/authorize_redirect",
        "https://sso.canvaslms.com/login/oauth2/token",
        "https://sso.canvaslms.com/api/lti/security/jwks",
        "",
    ),
    "brightspace": (
        "{site}",
        "{site}/d2l/lti/authenticate",
        "https://auth.brightspace.com/core/connect/token",
        "{site}/d2l/.well-known/jwks",
        "https://api.brightspace.com/auth/token",
    ),
    "blackboard": (
        "https://blackboard.com",
        f"{_BLACKBOARD}/gateway/oidcauth",
        f"{_BLACKBOARD}/gateway/oauth2/jwttoken",
        f"{_BLACKBOARD}/management/applications/{{client_id}}/jwks.json",
        "",
    ),
    "moodle": ("{site}", "{site}/mod/lti/auth.php", "{site}/mod/lti/token.php", "{site}/mod/lti/certs.php", ""),
    "other": ("", "", "", "", ""),
}
ENDPOINTS = ("issuer", "login_url", "token_url", "keys_url", "audience")


class _Configuration(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    scopes_supported: list[str] | None = None


def addresses(url: str) -> dict[str, str]:
    """Return what an administrator types into the LMS."""
    paths = {"Login": "login", "Launch and redirect": "launch", "Deep linking": "choose", "Key set": "keys"}
    return {name: f"{url}/lti/{path}" for name, path in paths.items()}


def by_hand(product: str, sites: list[str], client_id: str, deployments: list[str], **given: str) -> Platform:
    """Return a registration with the product's usual addresses, but for those of ENDPOINTS that are given."""
    if product not in PRODUCTS:
        raise UserError(f"The LMS is one of {', '.join(PRODUCTS)}.")
    origins = tuple(require_origin(site, "The LMS's address") for site in sites or [""])
    usual = (text.format(site=sites[0].rstrip("/"), client_id=client_id) for text in PRODUCTS[product])
    issuer, login, token, keys, audience = (given.get(name) or text for name, text in zip(ENDPOINTS, usual))
    return Platform(issuer, client_id, origins, login, token, keys, audience, tuple(deployments))


def register_dynamically(tool: Tool, title: str, invitation: str, configuration_url: str, token: str) -> Platform:
    """Register with the LMS that the invitation was made for, and end the invitation."""
    if not (site := tool.invited(invitation)):
        raise UserError("This address has been used or has expired. The course's staff can make a new one.")
    if not configuration_url:
        raise UserError("This address is not for a browser. An administrator pastes it into the LMS.")
    if origin_of(configuration_url) != site:
        raise UserError(f"This address was made for {site}. The course's staff can make one for your LMS.")
    accept = {"Accept": "application/json"}
    told = fetch("GET", configuration_url, lambda url: origin_of(url) == site, accept).read(_Configuration)
    if origin_of(told.issuer) != site:
        raise UserError("This LMS's issuer is not its own address, so it must be registered by hand.")
    endpoints = told.authorization_endpoint, told.token_endpoint, told.jwks_uri
    for url in endpoints:
        require_origin(url, "Each of the LMS's addresses")
    platform = Platform(told.issuer, "", (site,), *endpoints, told.authorization_server or "")
    scopes = [scope for scope in SCOPES if scope in (told.scopes_supported or SCOPES)]
    headers = accept | {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    request = msgspec.json.encode(_description(tool.url, title, scopes))
    answer = fetch("POST", told.registration_endpoint, platform.owns, headers, request).read(dict[str, Any])
    if not (client_id := text_at(answer, "client_id")):
        raise PlatformError("The LMS gave this tool no client id.")
    deployments = tuple(filter(None, [text_at(answer, _CONFIGURATION, "deployment_id")]))
    tool.register(platform := msgspec.structs.replace(platform, client_id=client_id, deployments=deployments))
    tool.end_invitation(invitation)
    return platform


def canvas_configuration(url: str, title: str) -> str:
    """Return the JSON for a developer key."""
    choose = {"message_type": "LtiDeepLinkingRequest", "target_link_uri": f"{url}/lti/choose"}
    menu = {"message_type": "LtiResourceLinkRequest", "windowTarget": "_blank", "default": "disabled"}
    placements = {"course_navigation": menu, "assignment_selection": choose, "link_selection": choose}
    settings = {"text": title, "placements": [{"placement": name, **more} for name, more in placements.items()]}
    canvas = {"platform": "canvas.instructure.com", "domain": url.partition("://")[2], "privacy_level": "public"}
    configuration = {
        "title": title,
        "description": "Hand in programming exercises, and see their marks.",
        "oidc_initiation_url": f"{url}/lti/login",
        "target_link_uri": f"{url}/lti/launch",
        "public_jwk_url": f"{url}/lti/keys",
        "scopes": SCOPES,
        "custom_fields": CANVAS_FIELDS,
        "extensions": [{**canvas, "settings": settings}],
    }
    return msgspec.json.format(msgspec.json.encode(configuration)).decode()


def _description(url: str, title: str, scopes: list[str]) -> dict[str, Any]:
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "initiate_login_uri": f"{url}/lti/login",
        "redirect_uris": [f"{url}/lti/launch"],
        "client_name": title,
        "jwks_uri": f"{url}/lti/keys",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scopes),
        _CONFIGURATION: {
            "domain": url.partition("://")[2],
            "target_link_uri": f"{url}/lti/launch",
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": f"{url}/lti/choose", "label": title}],
        },
    }
