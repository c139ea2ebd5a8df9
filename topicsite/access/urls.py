from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from topicsite.access.decorators import readers_may_post
from topicsite.access.views import PasswordView, SignInView

app_name = "access"
urlpatterns = [
    path("sign-in/", SignInView.as_view(), name="sign_in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("password/", readers_may_post(PasswordView.as_view()), name="password"),
]
