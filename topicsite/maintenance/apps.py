from datetime import timedelta
from functools import partial

from django.apps import AppConfig


class MaintenanceConfig(AppConfig):
    name = "topicsite.maintenance"

    def ready(self) -> None:
        from topicsite.jobs.kinds import KINDS, RESULTS_LOCK, Kind, outlet_name
        from topicsite.maintenance import handlers

        # Under the analysis's lock, so that one under way cannot publish what was just deleted.
        erasure = partial(Kind, lock=RESULTS_LOCK, follow_up="analyze")
        KINDS.update(
            delete_outlet=erasure(
                lambda outlet_id: f"Delete {outlet_name(outlet_id)}", handlers.delete_outlet
            ),
            merge_outlets=erasure(
                lambda source_id, target_id: (
                    f"Merge {outlet_name(source_id)} into {outlet_name(target_id)}"
                ),
                handlers.merge_outlets,
            ),
            delete_articles=erasure("Delete articles", handlers.delete_articles),
            delete_comments=erasure("Delete comments", handlers.delete_comments),
            erase_commenters=erasure("Erase commenters", handlers.erase_commenters),
            remove_traces=Kind(
                "Remove traces of deleted records", handlers.remove_traces, lock=RESULTS_LOCK
            ),
            prune=Kind(
                "Prune old records", handlers.prune, lock=RESULTS_LOCK, every=timedelta(hours=6)
            ),
        )
