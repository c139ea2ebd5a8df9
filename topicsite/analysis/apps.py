from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "topicsite.analysis"

    def ready(self) -> None:
        from topicsite.analysis.linking.store import recount
        from topicsite.corpus.storing import parts_deleted

        parts_deleted.connect(recount)
