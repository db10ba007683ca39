"""Remake `schemas.json` from GitHub's own descriptions, which npm fetches: `python tests/standin/extract_schemas.py`.

Only the operations and fields named here are kept. Objects are closed, so that the stand-in can invent no field.
"""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

REST, WEBHOOKS = "@octokit/openapi@24.0.0", "@octokit/openapi-webhooks@12.1.0"
OPERATIONS = """
    repos/get repos/get-content repos/get-collaborator-permission-level users/get-authenticated
    pulls/get pulls/list pulls/create pulls/update reactions/create-for-issue-comment
    issues/list-comments issues/create-comment issues/update-comment issues/delete-comment
    actions/list-workflow-run-artifacts actions/download-artifact
"""
EVENTS = {
    "pull_request": "pull-request-synchronize",
    "issue_comment": "issue-comment-created",
    "workflow_dispatch": "workflow-dispatch",
    "workflow_run": "workflow-run-completed",
    "push": "push",
}
FIELDS = """
    action after artifacts base body comment content created_at draft encoding expired full_name head head_branch
    head_repository head_sha html_url id inputs issue labels login merged_at name number permission private
    pull_request pull_requests ref repo sha state title total_count type updated_at user workflow_run event
    message documentation_url errors code
"""


def fetch(package):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            return json.load(archive.extractfile("package/generated/api.github.com.json"))


def resolve(document, node):
    while "$ref" in node:
        _, section, kind, name = node["$ref"].split("/")
        node = document[section][kind][name]
    return node


def prune(document, schema):
    schema = resolve(document, schema)
    if "allOf" in schema:
        parts = [resolve(document, part) for part in schema["allOf"]]
        properties = {name: value for part in reversed(parts) for name, value in part.get("properties", {}).items()}
        schema = {**parts[0], "properties": properties}
    kept = {key: schema[key] for key in ("type", "enum") if key in schema}
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        kept["anyOf"] = [prune(document, choice) for choice in choices]
    if "items" in schema:
        kept["items"] = prune(document, schema["items"])
    if "properties" in schema:
        names = [name for name in schema["properties"] if name in FIELDS.split()]
        kept["properties"] = {name: prune(document, schema["properties"][name]) for name in names}
        kept["required"] = [name for name in schema.get("required", ()) if name in names]
        kept["additionalProperties"] = False
    return {"anyOf": [kept, {"type": "null"}]} if schema.get("nullable") else kept


def json_of(document, message):
    content = resolve(document, message).get("content", {}).get("application/json")
    return prune(document, content["schema"]) if content else None


def operations(document):
    for path, verbs in document["paths"].items():
        for verb, operation in verbs.items():
            if operation["operationId"] in OPERATIONS.split():
                parameters = [resolve(document, parameter) for parameter in operation.get("parameters", ())]
                yield {
                    "id": operation["operationId"],
                    "verb": verb.upper(),
                    "path": path,
                    "query": [parameter["name"] for parameter in parameters if parameter["in"] == "query"],
                    "body": json_of(document, operation.get("requestBody", {})),
                    "answers": {status: json_of(document, answer) for status, answer in operation["responses"].items()},
                }


def main():
    rest, webhooks = fetch(REST), fetch(WEBHOOKS)
    events = {
        name: json_of(webhooks, webhooks["webhooks"][hook]["post"]["requestBody"]) for name, hook in EVENTS.items()
    }
    extract = {
        "source": f"Extracted from {REST} and {WEBHOOKS}. Copyright GitHub and the Octokit contributors; MIT licence.",
        "operations": list(operations(rest)),
        "events": events,
    }
    Path(__file__).with_name("schemas.json").write_text(json.dumps(extract, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
