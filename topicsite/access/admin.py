"""Users and API tokens, which only an admin may manage."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from topicsite.access.accounts import NO_ADMIN_LEFT, has_admin_besides, issue_token, role_of
from topicsite.access.models import ApiToken
from topicsite.support.errors import UserError

admin.site.unregister([Group, User])

_ROLES: Any = (
    "Role",
    {
        "fields": ["is_active", "is_staff", "is_superuser"],
        "description": "With neither status, a user reads. Staff also correct comments and manage "
        "sources. A superuser is an admin, who also manages users and tokens. "
        "Deactivating a user ends their sessions and revokes their API tokens.",
    },
)


class UserForm(auth_forms.UserChangeForm):
    def clean(self) -> dict[str, Any]:
        super().clean()
        is_admin = self.cleaned_data.get("is_active") and self.cleaned_data.get("is_superuser")
        if not is_admin and not has_admin_besides([self.instance]):
            raise forms.ValidationError(NO_ADMIN_LEFT)
        return self.cleaned_data


class PasswordForm(auth_forms.AdminPasswordChangeForm):
    def clean(self) -> dict[str, Any]:
        super().clean()
        # Django's form can also switch signing in by password off.
        if not self.cleaned_data["set_usable_password"] and not has_admin_besides([self.user]):
            self.add_error("usable_password", NO_ADMIN_LEFT)
        return self.cleaned_data


class TokenForm(forms.ModelForm):
    user = forms.ModelChoiceField(User.objects.filter(is_active=True).order_by("username"))

    def clean(self) -> dict[str, Any]:
        """Names must differ, so that a reload or a second click issues no second token."""
        super().clean()
        if user := self.cleaned_data.get("user"):
            User.objects.select_for_update().get(pk=user.pk)  # Two clicks take turns.
            if user.api_tokens.filter(name=self.cleaned_data.get("name")).exists():
                raise forms.ValidationError(
                    f"{user} already has a token of this name, and no other was made. If you did "
                    "not copy it, delete it and add it again. For a second one, change the name."
                )
        return self.cleaned_data


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    form = UserForm
    change_password_form = PasswordForm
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

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django asks this before it deletes one user or a selection, and before it confirms."""
        if not has_admin_besides(objs):
            raise UserError(NO_ADMIN_LEFT)
        return super().get_deleted_objects(objs, request)


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):
    """Deleting a token revokes it."""

    form = TokenForm
    list_display = ["name", "user", "is_for_feed", "created_at"]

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
