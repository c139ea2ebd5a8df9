"""Users and API tokens, which only an admin may manage."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from topicsite.access.accounts import role_of
from topicsite.access.models import ApiToken
from topicsite.access.tokens import issue_token

admin.site.unregister([Group, User])

_ROLES: Any = (
    "Role",
    {
        "fields": ["is_active", "is_staff", "is_superuser"],
        "description": "With neither status, a user reads. Staff also correct comments and manage "
        "sources. A superuser is an admin, who also manages users and tokens.",
    },
)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["is_staff", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password"]}), _ROLES]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]}), _ROLES]

    @admin.display
    def role(self, user: User) -> str:
        return role_of(user)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff |= obj.is_superuser
        super().save_model(request, obj, form, change)


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):
    """Deleting a token revokes it."""

    list_display = ["name", "user", "created_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        stored, obj.token = issue_token(obj.user, obj.name)
        obj.pk = stored.pk

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: Any = None
    ) -> HttpResponse:
        # On a page of its own: a message would carry the token through a cookie.
        context = {**self.admin_site.each_context(request), "title": obj.name, "token": obj.token}
        return TemplateResponse(request, "admin/access/new_token.html", context)
