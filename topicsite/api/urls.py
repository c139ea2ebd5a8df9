from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.urls import path
from ninja import NinjaAPI, Swagger

from topicsite import __version__
from topicsite.analysis.topics.live import Busy
from topicsite.api import articles, comments, coverage, linking
from topicsite.errors import UserError

# topicsite.access.gate checks tokens and sessions for all of /api/. This only tells OpenAPI so.
_BEARER: dict[str, Any] = {"security": [{"token": []}]}


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema


api = _Api(
    title="Topicsite",
    version=__version__,
    description="Articles, comments, hot-spots, topics and stories, and linking on request.",
    urls_namespace="api",
    # Swagger would otherwise send the schema's address to its makers' validator.
    docs=Swagger(settings={"validatorUrl": None}),
    openapi_extra=_BEARER,
)
for module in (articles, comments, coverage, linking):
    api.add_router("", module.router)


@api.exception_handler(UserError)
def _refusal(request: HttpRequest, error: UserError | type[UserError]) -> HttpResponse:
    status = 429 if isinstance(error, Busy) else 400
    return api.create_response(request, {"detail": str(error)}, status=status)


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: Any) -> HttpResponse:
    detail = f"The body is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20} MiB."
    return api.create_response(request, {"detail": detail}, status=413)


urlpatterns = [path("", api.urls)]
