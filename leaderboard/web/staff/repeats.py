"""Carries out a posted form once, however often it is sent."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac

from leaderboard.actions.transactions import write_transaction
from leaderboard.importing import inbox
from leaderboard.models import SpentForm
from leaderboard.web.staff.form_tokens import TOKEN_FIELD

REPEAT_NOTE = "This form had already been sent, so nothing was done a second time."

# A form is "spent" once it has been carried out, and a SpentForm row records that. The row is needed only
# until the user's session ends: the next login gets a new CSRF secret, so the old form then fails the CSRF
# check. The row is kept for twice a session's length, because changing a password prolongs a session.
_KEEP_SPENT_FORMS_FOR = 2 * timedelta(seconds=settings.SESSION_COOKIE_AGE)


class RefusalRedirect(HttpResponseRedirect):
    """A redirect that answers a form which was not carried out. The same form may be sent again."""


class PageShownOnce(HttpResponse):
    """A page that can be shown only once after its form is carried out, such as that of a new API token.

    If the form is sent again, it is redirected to `repeat_leads_to`, where `repeat_note` is shown.
    """

    def __init__(
        self,
        request: HttpRequest,
        template_name: str,
        context: dict[str, Any],
        *,
        repeat_leads_to: str,
        repeat_note: str,
    ) -> None:
        super().__init__(render_to_string(template_name, context, request))
        self.repeat_leads_to = repeat_leads_to
        self.repeat_note = repeat_note


def carry_out_once(request: HttpRequest, handle_form: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Calls `handle_form` under the write lock, unless the same form was carried out before.

    The form is spent, in the same transaction, if `handle_form` returns a redirect or a PageShownOnce. A form
    is not spent, and so may be sent again, if `handle_form` returns a RefusalRedirect or an ordinary page,
    or raises.

    A request without a form token, such as a GET, goes straight to `handle_form`, without the lock.
    """
    # Reading request.POST receives the whole body, so no lock is held while a file arrives.
    if not request.POST.get(TOKEN_FIELD):
        return handle_form()
    digest = _digest_of_form(request)
    with write_transaction():
        repeated_answer = _answer_if_spent(request, digest)
        if repeated_answer:
            return repeated_answer
        response = handle_form()
        if isinstance(response, HttpResponseRedirect) and not isinstance(response, RefusalRedirect):
            _record_as_spent(digest, leads_to=response.url, note=REPEAT_NOTE)
        elif isinstance(response, PageShownOnce):
            _record_as_spent(digest, leads_to=response.repeat_leads_to, note=response.repeat_note)
        return response


def answer_if_repeated(request: HttpRequest) -> HttpResponseRedirect | None:
    """If this form was carried out before, redirects to where it led then. Otherwise returns None.

    Unlike `carry_out_once`, it does not take the write lock.
    """
    return _answer_if_spent(request, _digest_of_form(request))


def _answer_if_spent(request: HttpRequest, digest: str) -> HttpResponseRedirect | None:
    spent_form = SpentForm.objects.filter(pk=digest).first()
    if spent_form is None:
        return None
    messages.info(request, spent_form.note)
    return HttpResponseRedirect(spent_form.leads_to)


def store_file_and_carry_out_once(
    request: HttpRequest, file: "UploadedFile[bytes]", handle_form: Callable[[str, str], HttpResponseBase]
) -> HttpResponseBase:
    """Stores the form's file before the write lock is taken, and deletes it again if it is not used.

    `handle_form` gets the name to show for the file, and its name in storage.
    """
    file_name, stored_as = inbox.put(file)
    file_is_used = False

    def handle_with_file() -> HttpResponseBase:
        nonlocal file_is_used
        response = handle_form(file_name, stored_as)
        file_is_used = True
        return response

    try:
        return carry_out_once(request, handle_with_file)
    finally:
        if not file_is_used:
            inbox.drop(stored_as)


def _digest_of_form(request: HttpRequest) -> str:
    """Returns a hash of the form's token and values, which changes if the form is edited and sent again."""
    file_digests = [
        (file.name, _digest_of_file(file)) for _, files in request.FILES.lists() for file in files
    ]
    form = (request.user.pk, request.get_full_path(), list(request.POST.lists()), file_digests)
    return salted_hmac("spent form", repr(form), algorithm="sha256").hexdigest()


def _digest_of_file(file: "UploadedFile[bytes]") -> str:
    """Hashes a file's content, because a file that is corrected and sent again may keep its name and size."""
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    # The file is rewound, because the view reads it after this.
    file.seek(0)
    return digest.hexdigest()


def _record_as_spent(digest: str, *, leads_to: str, note: str) -> None:
    SpentForm.objects.filter(created__lt=timezone.now() - _KEEP_SPENT_FORMS_FOR).delete()
    SpentForm.objects.create(digest=digest, leads_to=leads_to, note=note)
