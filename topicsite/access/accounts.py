"""Users and their passwords. There is no sign-up and no default password."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.crypto import get_random_string

from topicsite.access import throttle
from topicsite.errors import UserError

ADMIN_NAME = "admin"
ROLES = ("reader", "staff", "admin")

_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def add_user(username: str, role: str) -> str:
    """Return the new user's password."""
    password = _new_password()
    user = User(username=username, is_staff=role != "reader", is_superuser=role == "admin")
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise UserError(error.messages[0]) from error
    user.save()
    return password


def role_of(user: User) -> str:
    return "admin" if user.is_superuser else "staff" if user.is_staff else "reader"


def user_named(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise UserError(f"There is no user named {username!r}; `topicsite user list` shows who is.")


def first_admin() -> User | None:
    return User.objects.filter(is_superuser=True).order_by("-is_active", "pk").first()


def create_admin() -> tuple[str, str]:
    """Return the name and password of a new admin."""
    username, number = ADMIN_NAME, 1
    while User.objects.filter(username=username).exists():
        number += 1
        username = f"{ADMIN_NAME}{number}"
    return username, add_user(username, "admin")


def reset_admin() -> tuple[str, str]:
    """Return the admin's name and a new password, whatever state the account was in."""
    admin = first_admin()
    if admin is None:
        return create_admin()
    admin.is_active = admin.is_staff = True
    return admin.username, reset_password(admin)


def reset_password(user: User) -> str:
    """Return a new password. The user's sessions end, as they are bound to the old one."""
    password = _new_password()
    user.set_password(password)
    user.save()
    throttle.lift_for(user.username)
    return password


def describe_sign_in(username: str, password: str) -> str:
    return f"  Username: {username}\n  Password: {password}"


def _new_password() -> str:
    return "-".join(get_random_string(5, _UNMISTAKABLE) for _ in range(4))
