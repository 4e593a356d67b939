"""Client generators name their classes after the titles in the schema, so released titles must stay."""

RELEASED_TITLES = """
    Action Breakdown Breakdowns Certainty Comparison Difference Disagreement Distribution Estimate Group
    Headlines Health Heatmap Ignored LensRow LensView Module NearMiss OfferedLens OfferedLenses PassAtK
    Release Rescored Rollouts RowGroups RunScores SetAside Side Spread Step Surprise TaskHealth TaskPair
    TaskSpread TestsApart TrajectoryPage Uncertainty WeightRule Who
"""


def titles_in(node):
    if isinstance(node, dict):
        if isinstance(node.get("title"), str):
            yield node["title"]
        for child in node.values():
            yield from titles_in(child)


def test_a_renamed_dataclass_keeps_its_released_title(client, db):
    schema = client.get("/api/schema/", {"format": "json"}).json()
    assert set(RELEASED_TITLES.split()) - set(titles_in(schema["paths"])) == set()
