"""A small Python project with a fault, and the tool calls of a scripted model."""

import json
import sys

from scripted_model import completion

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest"
WRONG, RIGHT = "    return price * count + 1", "    return price * count"
SHOP = {
    "shop/prices.py": f"def total(price, count):\n{WRONG}\n\n\ndef name():\n    return 'shop'\n",
    "shop/cart.py": "from shop import prices\n\n\ndef bill(count):\n    return prices.total(2, count)\n",
    "tests/test_cart.py": """from shop import cart, prices

def test_bill():
    assert cart.bill(3) == 6

def test_name():
    assert prices.name() == "shop"
""",
}
BILL = "tests/test_cart.py::test_bill"


def calls(*named):
    """Each is a tool's name and its arguments, as a dict or as the model's own text."""
    listed = [
        {
            "id": f"call{number}",
            "function": {"name": name, "arguments": one if isinstance(one, str) else json.dumps(one)},
        }
        for number, (name, one) in enumerate(named)
    ]
    return completion(None, tool_calls=listed, finish="tool_calls")


def view(path="shop/prices.py", **more):
    return "view", {"path": path, **more}


def edit(old=WRONG, new=RIGHT, path="shop/prices.py"):
    return "edit", {"path": path, "old": old, "new": new}


def attempt(*edits):
    return [calls(*(view(one["path"]) for _, one in edits)), calls(*edits), "The total was one too high."]


def results(model):
    """Of all tool calls, as the last request holds them."""
    return [message["content"] for message in model.bodies[-1]["messages"] if message["role"] == "tool"]
