"""Lists the routes of the account pages."""

from django.contrib.auth.views import LogoutView
from django.urls import path

from leaderboard.web.accounts import account, passwords
from leaderboard.web.turns import checking_passwords_in_turn

app_name = "accounts"

urlpatterns = [
    path("login/", checking_passwords_in_turn(passwords.LogInView.as_view()), name="login"),
    path("logout/", LogoutView.as_view(next_page="home"), name="logout"),
    path("account/", account.account_page, name="account"),
    path(
        "account/password/",
        checking_passwords_in_turn(passwords.ChangePasswordView.as_view()),
        name="password",
    ),
    path("invitations/<str:uidb64>/<str:token>/", passwords.InvitationView.as_view(), name="invitation"),
]
