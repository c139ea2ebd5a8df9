from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CorpusConfig(AppConfig):
    name = "topicsite.corpus"

    def ready(self) -> None:
        from topicsite.corpus.search import install_index

        post_migrate.connect(install_index, sender=self)
