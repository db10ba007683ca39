"""Put a YAML text into a few words, by its rarest construct."""

import re

_NODE_START = rb"(?:^|(?<=[\s\[{,]))"
_FLOWS = {b"[]": "flow sequence", b"{}": "flow map"}
_CONSTRUCTS = tuple(
    (re.compile(pattern, re.MULTILINE), words)
    for pattern, words in (
        (rb"\A\n(?=\S)", "starts with line break"),
        (rb"^%TAG\b", "has tag directive"),
        (rb"^%YAML\b", "has version directive"),
        (rb"^%", "has unknown directive"),
        (rb"^---(?!\S)", "has document start"),
        (rb"^\.\.\.(?!\S)", "has document end"),
        (_NODE_START + rb"\*\w", "has alias"),
        (rb"\A!\w* \w+\n+ *\w+\Z", "is tagged scalar on several lines"),
        (rb"\A&\w+ \w+\n+ *\w+\Z", "is anchored scalar on several lines"),
        (rb"\A!\w*\Z", "is tag without value"),
        (rb"\A&\w+\Z", "is anchor without value"),
        (_NODE_START + rb"&\w+ +&\w", "has two anchors on one node"),
        (_NODE_START + rb"!\S* +!", "has two tags on one node"),
        (_NODE_START + rb"&\w", "has anchor"),
        (_NODE_START + rb"!<", "has verbatim tag"),
        (_NODE_START + rb"!!", "has secondary tag"),
        (_NODE_START + rb"!\w*!", "has tag with handle"),
        (_NODE_START + rb"!", "has tag"),
        (_NODE_START + rb"\?(?!\S)", "has explicit key"),
        (rb"(?:^|(?<=\s))\|[-+\d]*$", "has literal scalar"),
        (rb"(?:^|(?<=\s))>[-+\d]*$", "has folded scalar"),
        (rb"(?:^|(?<=\s))#", "has comment"),
        (rb"\A(['\"])[^'\"]*\n[^'\"]*\1\Z", "is quoted scalar on several lines"),
        (rb"\A(['\"])[^'\"]*\1 ?[^\s:#'\"]", "has text after quoted scalar"),
        (rb"\A'[^']*''[^']*'\Z", "has doubled single quote"),
        (rb"\A'[^']*'\Z", "is single quoted scalar"),
        (rb"\A\w+\n+ *:(?!\S)", "has colon on next line"),
        (rb"^\w+: +\w*:(?!\S)", "has nested map on one line"),
        (rb"(?:^|[\[{,] ?):(?!\S)", "has empty key"),
        (rb"^ *- +-(?!\S)", "has nested block sequence"),
        (rb"^ *- +\w+:(?!\S)", "has map in block sequence"),
        (rb"\w:\n *-(?!\S)", "has block sequence in map"),
        (rb"\w:\n +\w+:(?!\S)", "has nested block map"),
        (rb"\A-\s*\Z", "has empty sequence entry"),
        (rb"\A(?:- \w+\n)+- \w+\Z", "is block sequence of several entries"),
        (rb"\A- \w+\Z", "is block sequence"),
        (rb"\A\w+:\s*\Z", "has key without value"),
        (rb"\A(?:\w+: \w+\n)+\w+: \w+\Z", "is block map of several keys"),
        (rb"\A\w+: \w+\Z", "is block map"),
        (rb"\A\[\]\Z", "is empty flow sequence"),
        (rb"\A\{\}\Z", "is empty flow map"),
        (rb"\A\[\{?\w+: \w+\}?\]\Z", "has map in flow sequence"),
        (rb"\A\[\w+(?:, ?\w+)*\]\Z", "is flow sequence"),
        (rb"\A\{\w+: \w+(?:, ?\w+: \w+)*\}\Z", "is flow map"),
        (rb"\A\w+\n+ *\w+\Z", "is plain scalar on several lines"),
    )
)


def describe_yaml(text: bytes) -> str:
    words = next((words for pattern, words in _CONSTRUCTS if pattern.search(text)), "")
    # Most constructs have other rules there.
    flow = _FLOWS.get(text[:1] + text[-1:]) if words.startswith("has ") and " flow " not in words else None
    return f"{words} in {flow}" if flow else words
