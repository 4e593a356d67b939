"""Reads Harbor's Agent Trajectory Interchange Format (ATIF), in its versions 1.x.

Harbor is a framework for running agents. Its format has no fields for the agent's exit status or for a
command's exit code. For the agents that this site knows, exit codes are read from the commands' output.
"""

from dataclasses import dataclass, field

import msgspec

from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.documents import load_json
from leaderboard.formats.trajectories import claude_code, codex_rollout, mini_swe_agent
from leaderboard.formats.trajectories.builder import ToolResult, TrajectoryBuilder
from leaderboard.formats.trajectories.tools import actions_of_call
from leaderboard.formats.trajectories.values import (
    AnyObjectJson,
    JsonObject,
    amount_or_none,
    object_or_empty,
    objects_in,
    text_of,
)

VERSION_PREFIX = "ATIF-"
_READABLE_VERSIONS = "ATIF-v1."
_MAX_DELEGATION_DEPTH = 20
# The format has no field for a time-out, but these agents state one in the output of the command.
_AGENTS_THAT_STATE_TIME_OUTS = {"claude-code", "codex"}


class _OutlineJson(msgspec.Struct):
    """What a file is first decoded as, only to check that every step is a JSON object.

    `load_json` limits how many JSON objects a file may have, but does not count numbers or strings. Without
    this check, a list of millions of those under `steps` could fill memory.
    """

    steps: list[AnyObjectJson]
    subagent_trajectories: "list[_OutlineJson] | None" = None


class _AgentJson(msgspec.Struct):
    name: str = ""


class _TotalsJson(msgspec.Struct):
    total_cost_usd: float | None = None


class _TrajectoryJson(msgspec.Struct):
    steps: list[msgspec.Raw]
    agent: _AgentJson = msgspec.field(default_factory=_AgentJson)
    trajectory_id: str | None = None
    final_metrics: _TotalsJson | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[_TrajectoryJson] | None" = None


def read(builder: TrajectoryBuilder, data: bytes, file_name: str, *, version: str) -> None:
    if not version.startswith(_READABLE_VERSIONS):
        raise LeaderboardError(f"{file_name} is in a version of ATIF other than 1.x, which the site reads.")
    load_json(data, file_name, _OutlineJson)
    document = load_json(data, file_name, _TrajectoryJson)
    reader = _StepReader(builder)
    reader.add_trajectory(document, depth=0)

    cost = document.final_metrics.total_cost_usd if document.final_metrics else None
    builder.set_totals(
        cost=_sum_if_all_known(reader.costs) if cost is None else cost,
        calls=_sum_if_all_known(reader.model_call_counts),
    )
    builder.trajectory.records_time_outs = reader.agent_names <= _AGENTS_THAT_STATE_TIME_OUTS
    omissions = builder.trajectory.omissions
    if document.continued_trajectory_ref:
        omissions.append("The trajectory continues in another file, which is not read.")
    if reader.missing_subagent_count:
        subagents = plural(reader.missing_subagent_count, "other agent")
        omissions.append(f"This leaves out the steps of {subagents}, which are not in the same file.")


@dataclass
class _StepReader:
    builder: TrajectoryBuilder
    # These lists have each agent step's cost and its number of calls to the model, or None if it states none.
    costs: list[float | None] = field(default_factory=list)
    model_call_counts: list[float | None] = field(default_factory=list)
    # This many subagents are referred to by a step, but have no trajectory in the file.
    missing_subagent_count: int = 0
    agent_names: set[str] = field(default_factory=set)

    def add_trajectory(self, document: _TrajectoryJson, *, depth: int) -> None:
        """Adds an agent's steps. A subagent's steps come after the step that gave it its work."""
        if depth > _MAX_DELEGATION_DEPTH:
            raise LeaderboardError(f"The trajectory nests agents over {_MAX_DELEGATION_DEPTH} deep.")
        self.agent_names.add(document.agent.name)
        subagent_by_id = {
            subagent.trajectory_id or f"unnamed {index}": subagent
            for index, subagent in enumerate(document.subagent_trajectories or [])
        }
        waiting_subagents = dict(subagent_by_id)
        for step in self.builder.parse_messages(document.steps):
            results = objects_in(object_or_empty(step.get("observation")).get("results"))
            self._add_step(step, results, agent_name=document.agent.name, by_subagent=depth > 0)
            for subagent_id in _subagent_ids_in(results):
                if subagent_id in waiting_subagents:
                    self.add_trajectory(waiting_subagents.pop(subagent_id), depth=depth + 1)
                elif subagent_id not in subagent_by_id:
                    self.missing_subagent_count += 1
        for subagent in waiting_subagents.values():
            self.add_trajectory(subagent, depth=depth + 1)

    def _add_step(
        self, step: JsonObject, results: list[JsonObject], *, agent_name: str, by_subagent: bool
    ) -> None:
        """Adds one step. `results` are the outputs of its tool calls, which ATIF calls its observation."""
        # A copied step repeats earlier work, to remind the model of it.
        if step.get("is_copied_context"):
            return
        builder = self.builder
        delegated = by_subagent or bool(object_or_empty(step.get("extra")).get("is_sidechain"))
        if step.get("source") != "agent":
            builder.note_time(step.get("timestamp"))
            builder.add_message(text_of(step.get("message")))
            return
        self.costs.append(amount_or_none(object_or_empty(step.get("metrics")).get("cost_usd")))
        self.model_call_counts.append(amount_or_none(step.get("llm_call_count")))
        reply = builder.start_reply(timestamp=step.get("timestamp"), delegated=delegated)
        reply.texts.append(text_of(step.get("message")))
        reply.reasonings.append(text_of(step.get("reasoning_content")))

        tool_calls = objects_in(step.get("tool_calls"))
        actions_of_calls = [
            actions_of_call(text_of(call.get("function_name")), call.get("arguments")) for call in tool_calls
        ]
        # An agent that types into a terminal gets one result, the terminal's screen, for all the tool calls
        # of a step. Those calls are added as one, so that they share that result.
        if tool_calls and len(results) == 1 and not results[0].get("source_call_id"):
            builder.add_actions(reply, [action for actions in actions_of_calls for action in actions])
        else:
            for call, actions in zip(tool_calls, actions_of_calls, strict=True):
                builder.add_actions(reply, actions, call_id=call.get("tool_call_id"))
        for result in results:
            builder.add_tool_result(_tool_result_in(result, agent_name), call_id=result.get("source_call_id"))


def _subagent_ids_in(results: list[JsonObject]) -> list[str]:
    return [
        text_of(reference.get("trajectory_id"))
        for result in results
        for reference in objects_in(result.get("subagent_trajectory_ref"))
    ]


def _tool_result_in(result: JsonObject, agent_name: str) -> ToolResult:
    text = text_of(result.get("content"))
    extra = object_or_empty(result.get("extra"))
    match agent_name:
        case "claude-code":
            return claude_code.tool_result_in(text, is_error=bool(extra.get("tool_result_is_error")))
        case "codex":
            return codex_rollout.tool_result_in(text)
        case "mini-swe-agent":
            return mini_swe_agent.tool_result_in(text, extra)
    return ToolResult(output=text)


def _sum_if_all_known(amounts: list[float | None]) -> float | None:
    known_amounts = [amount for amount in amounts if amount is not None]
    return sum(known_amounts) if amounts and len(known_amounts) == len(amounts) else None
