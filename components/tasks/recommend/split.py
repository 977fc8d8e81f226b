"""Says where each history's training, validation and test events part."""

import numpy as np

from bakeoff.components.tasks.recommend.histories import Histories, Ints
from bakeoff.components.tasks.recommend.schema import SplitSettings

MIN_EVENTS = 3  # one each to train, validate and test on


def cut_points(histories: Histories, split: SplitSettings) -> tuple[Ints, Ints]:
    """Where each history's validation events start, and where its test events do."""
    percents = 100 - split.test_percent - split.validation_percent, 100 - split.test_percent
    lengths = histories.lengths
    if split.by == "date":
        dates = np.percentile(histories.times, percents, method="lower")
        validation, test = (histories.keep(histories.times <= date).lengths for date in dates)
        return validation, test
    if (
        split.by == "random"
    ):  # each event's lot is drawn; a user's latest then go to the later parts
        lots = 100 * np.random.default_rng(split.seed).random(len(histories.items))
        validation, test = (histories.keep(lots < percent).lengths for percent in percents)
        return validation, test
    if split.by == "last":
        wanted = histories.keep(histories.wanted)
        places = histories.places[histories.wanted]
        validation, test = np.zeros((2, len(lengths)), np.int64)
        validation[wanted.rows[wanted.ages == 1]] = places[wanted.ages == 1]
        test[wanted.rows[wanted.ages == 0]] = places[wanted.ages == 0]
        short = validation == 0
    else:
        test = np.maximum(lengths * percents[1] // 100, 2)
        validation = np.clip(lengths * percents[0] // 100, 1, test - 1)
        short = lengths < MIN_EVENTS
    # Each part has at least one event. A history too short for that is used only for training.
    return np.where(short, lengths, validation), np.where(short, lengths, test)
