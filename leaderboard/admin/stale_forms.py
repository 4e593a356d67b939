"""Keeps Django's admin from saving or deleting an object that has changed since its page was shown."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, QueryDict

from leaderboard.web.staff.form_tokens import (
    STALE_NOTE,
    Subject,
    changed_since_shown,
    is_fresh_post,
    record_subject,
)

# ModelAdmin is generic in the type stubs, but cannot be subscripted at run time.
if TYPE_CHECKING:
    _ModelAdmin = admin.ModelAdmin[Any]
else:
    _ModelAdmin = admin.ModelAdmin


class RefusesStaleForms(_ModelAdmin):
    """A model admin that refuses a stale form: one whose object has changed since its page was shown.

    It shows the form again, with the present values and what the admin typed. A form's "subject" is the set
    of stored values that the form was showing, which is compared with the database when the form is posted.
    """

    def subject_of(self, obj: Any) -> Subject:
        """Returns the stored values whose change makes the object's form stale.

        A subclass adds the related rows that its page edits.
        """
        return {"stored-row": [field.value_to_string(obj) for field in obj._meta.concrete_fields]}

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form_class = super().get_form(request, obj, change=change, **options)
        if obj is None:
            return form_class
        # The subject is read before the form is validated, which writes the posted values into the object.
        attributes = {"request": request, "stored_subject": self.subject_of(obj)}
        return type(form_class.__name__, (_InvalidWhenStale, form_class), attributes)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        self.ask_again_if_stale(objs, request)
        return super().get_deleted_objects(objs, request)

    def ask_again_if_stale(self, objs: Iterable[Any], request: HttpRequest) -> None:
        """Makes Django ask again to confirm a deletion, if the objects have changed since it listed them."""
        subject = {"deleted": [self.subject_of(obj) for obj in sorted(objs, key=lambda obj: obj.pk)]}
        # Django's page that confirms a deletion sends a hidden field named `post`.
        is_confirmed = "post" in request.POST
        if not is_confirmed:
            record_subject(request, subject)
        elif not is_fresh_post(request, subject):
            # Django is about to look in the POST data for the confirmation. Emptying that data makes it show
            # the confirmation page again, and delete nothing.
            request.POST = QueryDict()


class _InvalidWhenStale(forms.BaseForm):
    """A change form that has an error if its object has changed since the form was shown."""

    request: HttpRequest
    stored_subject: Subject

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.stored_text_by_field = {
            field.name: _as_text(field, field.initial) for field in self if field.name in self.initial
        }
        record_subject(self.request, {**self.stored_subject, **self.stored_text_by_field})

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound:
            return
        changed_fields = changed_since_shown(self.request, self.stored_text_by_field)
        if changed_fields or changed_since_shown(self.request, self.stored_subject):
            self.add_error(None, STALE_NOTE)
        for name in changed_fields:
            self._show_stored_value(self[name])

    def _show_stored_value(self, field: forms.BoundField) -> None:
        """Adds an error that tells the admin the value that is now stored for the field.

        The field's input shows that value too, unless the admin had edited the field. Then their edit stays.
        """
        stored_text = self.stored_text_by_field[field.name]
        if isinstance(field.initial, bool):
            stored_text = "Yes" if field.initial else "No"
        self.add_error(None, f"{field.label} is now: {stored_text or '(blank)'}")
        posted_text = _as_text(field, self.cleaned_data.get(field.name, field.data))
        was_edited = bool(changed_since_shown(self.request, {field.name: posted_text}))
        if not was_edited:
            # Django fills a posted form's field with what `bound_data` returns, so this shows the stored
            # value in place of the posted one.
            field.field.bound_data = lambda data, initial: initial  # type: ignore[method-assign]


def _as_text(field: forms.BoundField, value: Any) -> str:
    """Returns a field's value as text, which is the same whether the value was stored or was posted back."""
    shown_value = field.field.prepare_value(value)
    if shown_value is None:
        return ""
    if isinstance(shown_value, list):
        return ", ".join(sorted(map(str, shown_value)))
    return " ".join(str(shown_value).split())
