"""What a fork server loads once, so that each of a hundred workers need not."""

import pkgutil
from importlib import import_module

import django

django.setup()

for package in ("topicsite.analysis", "topicsite.corpus", "topicsite.jobs"):
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
