"""Great Expectations' Data Docs, in a frame of ours.

Its own frame loads scripts, styles and a logo from other hosts, and it writes column names
and the values that failed into the page as they are.
"""

import html
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.core.id_dict import BatchSpec
from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
from great_expectations.render.view.view import DefaultJinjaPageView

TEMPLATES = Path(__file__).with_name("templates")


def render_data_docs(dataset: str, results: Mapping[str, ExpectationSuiteValidationResult]) -> str:
    """`results` are keyed by the file that they are about."""
    sections = []
    for source, result in deepcopy(results).items():
        result.meta["batch_spec"] = BatchSpec(data_asset_name=source)
        for outcome in result.results:
            outcome.result = {key: _escaped(value) for key, value in outcome.result.items()}
            if (config := outcome.expectation_config) and "column" in config.kwargs:
                config.kwargs["column"] = _escaped(config.kwargs["column"])
        sections += ValidationResultsPageRenderer().render(result).to_json_dict()["sections"]
    view = DefaultJinjaPageView(custom_views_directory=str(TEMPLATES))
    page: str = view.env.get_template("data_docs.j2").render(dataset=dataset, sections=sections)
    return page


def _escaped(value: object) -> object:
    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_escaped(each) for each in value]
    return html.escape(value) if isinstance(value, str) else value
