from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CorpusConfig(AppConfig):
    name = "topicsite.corpus"

    def ready(self) -> None:
        from topicsite.corpus.search.index import install

        post_migrate.connect(install, sender=self)
