"""The Django app that builds and tests solutions in containers."""

from django.apps import AppConfig
from django.db.models.signals import pre_delete


class ScoringConfig(AppConfig):
    name = "scoring"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # The cleanup module imports models, which cannot be loaded before the apps are ready.
        from scoring.actions.cleanup import cancel_challenge_job, release_files_and_cancel_job

        # Deleting a run also deletes its verifications and challenges, by a cascade that calls none of this
        # app's code. Signals let the app release their files and cancel their jobs all the same.
        for model_name in ("Evaluation", "TaskEvaluation"):
            pre_delete.connect(release_files_and_cancel_job, sender=self.get_model(model_name))
        pre_delete.connect(cancel_challenge_job, sender=self.get_model("Challenge"))
