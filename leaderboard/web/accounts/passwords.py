"""Adapts Django's login and password views to this site."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from leaderboard.models import Team


class _LabelsWithoutColons:
    """A mixin that drops the colon after each label of a view's form, as the site's other forms do."""

    def get_form_kwargs(self) -> dict[str, Any]:
        options: dict[str, Any] = super().get_form_kwargs()  # type: ignore[misc]
        return options | {"label_suffix": ""}


class LogInView(_LabelsWithoutColons, auth_views.LoginView):
    template_name = "accounts/log_in.html"

    def get_default_redirect_url(self) -> str:
        user = self.request.user
        may_upload = user.is_staff or Team.objects.of(user) is not None
        return reverse("staff:uploads" if may_upload else "accounts:account")


class ChangePasswordView(_LabelsWithoutColons, auth_views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("accounts:account")

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password has been changed.")
        return super().form_valid(form)


class InvitationView(_LabelsWithoutColons, auth_views.PasswordResetConfirmView):
    """Lets an invited person choose a password, and logs them in."""

    template_name = "accounts/invitation.html"
    success_url = reverse_lazy("staff:uploads")
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # An invitation's link works only once. Someone who has accepted it and opens it again is therefore
        # sent on to the uploads, instead of being told that the link is not valid.
        own_encoded_id = urlsafe_base64_encode(str(request.user.pk).encode())
        if request.user.is_authenticated and kwargs["uidb64"] == own_encoded_id:
            return redirect(self.success_url)
        return super().dispatch(request, *args, **kwargs)

    def get_user(self, uidb64: str) -> Any:
        """Returns the invited user, unless they have left their team or joined the staff since."""
        user = super().get_user(uidb64)
        return user if user and user.is_active and Team.objects.of(user) else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        if self.validlink and self.user:
            context |= {"invited": self.user, "team": Team.objects.of(self.user)}
        return context

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, status=200 if self.validlink else 404, **options)

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password is set, and you are logged in.")
        return super().form_valid(form)
