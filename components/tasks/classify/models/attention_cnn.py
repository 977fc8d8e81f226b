"""Lu's attention CNN: convolutions, a tanh MLP that scores regions, softmax and a weighted sum.

The paper gives no layers, so the trunk is ours. Its equations score moments in a sequence; here
those are the regions of the last maps.
"""

from bakeoff.components.tasks.classify.models.regions import RegionClassifier
from bakeoff.components.tasks.classify.models.scratch import ScratchNetwork, ScratchSettings


class AttentionCNN(RegionClassifier[ScratchSettings]):
    Settings = ScratchSettings

    def build(self) -> ScratchNetwork:
        return ScratchNetwork(self.settings, self.data, attention=True)
