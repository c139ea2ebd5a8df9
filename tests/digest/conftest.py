from tests.loopback import lookups, new_site, site  # noqa: F401
from tests.mail import mailbox  # noqa: F401
from tests.operations.conftest import install  # noqa: F401
