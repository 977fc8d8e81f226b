"""Great Expectations' Data Docs, in a frame of ours.

Its own frame loads scripts, styles and a logo from other hosts, and it writes the values that
failed into the page as they are.
"""

import html
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path

from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer
from great_expectations.render.view.view import DefaultJinjaPageView

TEMPLATES = Path(__file__).with_name("templates")


def render_data_docs(dataset: str, results: Iterable[ExpectationSuiteValidationResult]) -> str:
    sections = []
    for result in map(deepcopy, results):
        for outcome in result.results:
            outcome.result = {key: _escaped(value) for key, value in outcome.result.items()}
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
