from tests.loopback import lookups, new_site, site  # noqa: F401
