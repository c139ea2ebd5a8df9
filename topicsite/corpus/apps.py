from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate


class CorpusConfig(AppConfig):
    name = "topicsite.corpus"

    def ready(self) -> None:
        from topicsite.corpus.search import add_functions, install_index

        connection_created.connect(add_functions)
        post_migrate.connect(install_index, sender=self)
