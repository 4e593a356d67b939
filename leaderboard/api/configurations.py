"""Serves the configurations, each of which is a model with its agent and set-up."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.base import OFFICIAL_BOARD_HELP, ListView, ReadView
from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.models import Configuration
from leaderboard.queries.configurations import configuration_summaries, configuration_summary
from leaderboard.queries.listings import RowListing
from leaderboard.queries.lookups import find_board, find_configuration
from leaderboard.queries.standings import standings

_FALSE_IF_NOT_STATED_HELP = "False where it is not stated. See `stated`."


class SetupSerializer(serializers.Serializer[Any]):
    time_limit_hours = fields.nullable_float(help_text="Null where it is not stated.")
    attempts = serializers.IntegerField(help_text="1 where it is not stated. See `stated`.")
    custom_prompt = serializers.BooleanField(help_text=_FALSE_IF_NOT_STATED_HELP)
    internet = serializers.BooleanField(help_text=_FALSE_IF_NOT_STATED_HELP)
    test_feedback = serializers.BooleanField(help_text=_FALSE_IF_NOT_STATED_HELP)
    stated = fields.string_list(
        source="stated_set_up_fields",
        help_text="The names of the fields above that were stated. The values of the others are unknown.",
    )
    time_limit_source = serializers.SerializerMethodField(
        help_text="Where an official run's time limit is stated: its repository's URL, then the file and the "
        "commit, then a note if the limit differed between tasks. Null if no such statement is known."
    )

    def get_time_limit_source(self, configuration: Configuration) -> str | None:
        published = configuration.set_up_from_programbench
        if published is None:
            return None
        source = f"{published.source_url}, {published.file_and_commit}"
        return f"{source}: {published.note}" if published.note else source

    def to_representation(self, instance: Configuration) -> dict[str, Any]:
        set_up = super().to_representation(instance)
        # Clients rely on these four fields never being null, so an unstated one gets the standard value.
        for name in ("attempts", "custom_prompt", "internet", "test_feedback"):
            if set_up[name] is None:
                set_up[name] = STANDARD_SET_UP[name]
        return set_up


def configuration_fields(source: str) -> dict[str, Any]:
    """Returns all fields of the configuration at the dotted path `source` in the serialized item."""
    return {
        **fields.configuration_outline(source),
        "agent_version": fields.Text(source=f"{source}.agent_version"),
        "submitter": fields.Text(source=f"{source}.submitter"),
        "release_date": serializers.DateField(source=f"{source}.release_date", allow_null=True),
        "setup": SetupSerializer(source=source),
    }


class ConfigurationSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "slug": serializers.CharField(source="configuration.slug"),
            **configuration_fields("configuration"),
            "board": serializers.CharField(source="board.slug"),
            "simulated": serializers.BooleanField(source="configuration.simulated"),
            "runs": fields.string_list(),
            "rank": fields.nullable_integer(
                "ranked_row.rank", "Null, like the figures, if it has only partial runs."
            ),
            **fields.figures("ranked_row.figures"),
            "evidence": fields.Text(source="ranked_row.evidence"),
        }


class ListConfigurations(ListView):
    """The configurations that have runs on a board, best first."""

    serializer_class = ConfigurationSerializer
    parameters_class = RowListing
    board_help = OFFICIAL_BOARD_HELP

    def get(self, request: Request) -> Response:
        board_standings = standings(find_board(request.user, self.board_slug))
        rows = self.filter_and_sort(board_standings.rows)
        return self.answer_page(configuration_summaries(board_standings, rows), board_standings.board)


class GetConfiguration(ReadView):
    """What was tested, with the mean figures of its ranked runs."""

    serializer_class = ConfigurationSerializer
    board_help = "A board's slug: by default a board that has the configuration's runs."

    def get(self, request: Request, slug: str) -> Response:
        configuration, board = find_configuration(request.user, slug, self.board_slug)
        return self.answer(configuration_summary(configuration, board), board)
