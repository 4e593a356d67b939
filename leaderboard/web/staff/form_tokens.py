"""Gives every form a one-time token, which also holds fingerprints of what the form's page showed.

A page's *subject* is what its forms act on, as a mapping from names to plain values. A form is *stale* if its
subject has changed since its page was shown. A *fingerprint* is a short hash of one of the subject's values.

For example, the subject of a run's page of corrections includes whether the run is withdrawn. If another
admin withdraws the run while that page is open, the page's forms become stale.
"""

import secrets
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from django import template
from django.contrib import messages
from django.http import HttpRequest
from django.template.defaulttags import CsrfTokenNode
from django.utils.crypto import salted_hmac
from django.utils.html import format_html

TOKEN_FIELD = "form_token"
STALE_NOTE = "This has changed since you opened the page, so nothing was done. Check it, and send it again."

_FINGERPRINT_LENGTH = 16
# A request keeps the fingerprints of its page's subject in this attribute, until its forms are rendered.
_FINGERPRINTS_ATTRIBUTE = "subject_fingerprints"

Subject = Mapping[str, object]

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.RequestContext) -> str:
    """Renders Django's CSRF field, and then the one-time token's field.

    It replaces Django's tag of this name, so that no form can lack the token, not even in Django's admin.
    """
    fingerprints = getattr(context.request, _FINGERPRINTS_ATTRIBUTE, {})
    token = f"{secrets.token_urlsafe()}?{urlencode(fingerprints)}"
    csrf_field = CsrfTokenNode().render(context)
    return format_html('{}<input type="hidden" name="{}" value="{}">', csrf_field, TOKEN_FIELD, token)


def record_subject(request: HttpRequest, subject: Subject) -> None:
    """Puts the subject's fingerprints into the token of each form that is rendered for this request."""
    fingerprints = vars(request).setdefault(_FINGERPRINTS_ATTRIBUTE, {})
    for name, value in subject.items():
        fingerprints[name] = _fingerprint(value)


def changed_since_shown(request: HttpRequest, subject: Subject) -> list[str]:
    """Returns the names of the subject's values that are not what the posted form's page showed.

    A request without a token, such as a GET or a POST made with curl, comes from no form. It gets [].
    """
    token = request.POST.get(TOKEN_FIELD)
    if not token:
        return []
    shown_fingerprints = dict(parse_qsl(token.partition("?")[2]))
    return [name for name, value in subject.items() if shown_fingerprints.get(name) != _fingerprint(value)]


def is_fresh_post(request: HttpRequest, subject: Subject) -> bool:
    """Returns whether the request is a POST of a form that is not stale.

    It also calls `record_subject`, for any forms that are rendered in response to this request.

    A stale form gets a warning. Its view should then render the page again, with what the admin typed.
    """
    record_subject(request, subject)
    if changed_since_shown(request, subject):
        messages.warning(request, STALE_NOTE)
        return False
    return request.method == "POST"


def _fingerprint(value: object) -> str:
    # The hash is keyed, because a subject may hold what its page hides, such as a password's hash.
    return salted_hmac("form subject", repr(value), algorithm="sha256").hexdigest()[:_FINGERPRINT_LENGTH]
