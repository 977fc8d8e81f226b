"""The attention CNN without attention: every region counts the same."""

from bakeoff.components.tasks.classify.models.regions import RegionClassifier
from bakeoff.components.tasks.classify.models.scratch import ScratchNetwork, ScratchSettings


class CNN(RegionClassifier[ScratchSettings]):
    Settings = ScratchSettings

    def build(self) -> ScratchNetwork:
        return ScratchNetwork(self.settings, self.data, attention=False)
