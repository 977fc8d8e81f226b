"""Proposes a `profile` dataset's settings and models."""

import logging
from collections.abc import Callable
from pathlib import Path

from bakeoff.components.errors import UserError
from bakeoff.components.sources.reader import find_header, read_table
from bakeoff.components.sources.roles import first_header, undecided
from bakeoff.components.tasks.profile import PROFILE
from bakeoff.components.tasks.recommend.proposal import propose_tables
from bakeoff.components.tasks.recommend.sides import category_of
from bakeoff.components.tasks.task import Inputs, Proposal

log = logging.getLogger(__name__)
USUAL_LABELS = ["type", "label", "touristtype", "travellertype", "usertype", "segment", "class"]


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    inputs.refuse("images", "stations")
    settings, _ = propose_tables(inputs, spell, ["user", "item"], ["rating", "time"], ["label"])
    settings.pop("places", None)
    settings.pop("split", None)
    label, headers = None, []
    if inputs.users:
        headers = list(read_table(inputs.users).columns.drop(settings["users"]["user"]))
        label = first_header(headers, USUAL_LABELS)
        if "label" in inputs.columns:
            label = find_header(inputs.columns["label"], headers, str(inputs.users))
    if label:
        for role in {"categories", "numbers"} & settings["users"].keys():
            settings["users"][role] = [each for each in settings["users"][role] if each != label]
        settings["label"] = label
    elif category := category_of(settings.get("items", {}), inputs.columns):
        log.warning("No label column was found: a user's type is their favourite '%s'.", category)
        settings["category"] = category
    elif inputs.users:
        raise undecided("label", headers, inputs.users)
    else:
        raise UserError(
            "give --users, a table with a row for each user and a column of types (it may be the "
            "same file as a wide table of ratings), or --items with a column of categories"
        )
    return Proposal(settings, {kind: {} for kind in PROFILE.models})
