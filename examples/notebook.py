# sumscope from Python. Start `sumscope serve`, then run these cells in Jupyter (with Jupytext) or VS Code.

# %%
import html
import json
import os
import urllib.error
import urllib.request
import warnings
from typing import Any


def call(route: str, **body: Any) -> Any:
    """POSTs to the service, and raises with its own words if it refuses."""
    url = os.environ.get("SUMSCOPE_URL", "http://127.0.0.1:8080")
    headers = {"Authorization": f"Bearer {os.environ.get('SUMSCOPE_TOKEN', '')}"}
    request = urllib.request.Request(f"{url}/{route}", json.dumps(body).encode(), headers)
    # A proxy that the environment names would get the article and the token, even for this machine.
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(request) as reply:
            if codes := reply.headers["Sumscope-Warnings"]:
                warnings.warn(f"sumscope: {codes}", stacklevel=2)
            return reply.read().decode() if route == "report" else json.load(reply)
    except urllib.error.HTTPError as refusal:
        raise RuntimeError(f"{refusal.code} {refusal.read().decode()}") from None


# %%
record = call(
    "explain",
    text="A lighthouse on the west coast of Scotland has reopened. It was damaged by a storm in 2021. "
    "Volunteers raised £640,000 for the work. Tours will run twice a day from April to October.",
    summary="Tours start in April.",  # leave it out, and the model writes one
    options={"methods": ["direct-gradients"]},
)
rows = call("export", record=record, options={"table": "words", "top": 1})

# %% Each word of the summary, with the article's word that speaks most for it
import pandas as pd  # noqa: E402

pd.DataFrame(rows)[["word", "mode", "log_probability", "source_word", "score"]]

# %% What if the article named another month?
change = {"replace": [{"from": "April", "to": "June"}]}
pd.DataFrame(call("what-if", record=record, options=change)["words"])

# %% The page, in a frame that keeps it apart from the notebook
from IPython.display import display_html  # noqa: E402

page = html.escape(call("report", record=record))
frame = f'<iframe srcdoc="{page}" sandbox="allow-scripts allow-downloads" width="100%" height="800"></iframe>'
display_html(frame, raw=True)
