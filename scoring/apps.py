from django.apps import AppConfig
from django.db.models.signals import pre_delete


class ScoringConfig(AppConfig):
    name = "scoring"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from scoring.actions.cleanup import let_go

        # A signal, because the leaderboard deletes a run's verifications without knowing of them.
        for model in ("Evaluation", "TaskEvaluation"):
            pre_delete.connect(let_go, self.get_model(model))
