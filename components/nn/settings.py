"""The settings of the training loop."""

from pydantic import Field, PositiveInt

from bakeoff.components.nn.device import DeviceName, Precision
from bakeoff.components.settings import Settings


class LoopSettings(Settings):
    epochs: PositiveInt | None = 24  # None leaves it to the network, which knows its data
    patience: PositiveInt = 6  # epochs without a better validation score before stopping
    slack: float = Field(0, ge=0)  # a later epoch is kept if its score is within this of the best
    anneal: bool = (
        False  # lower the learning rate to zero; every epoch then runs, and the last is kept
    )
    batch_size: PositiveInt = 256
    learning_rate: float = Field(0.005, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    l2: bool = False  # add the decay to the gradient (Adam), and not to the weights (AdamW)
    xavier: bool = False  # initialise dense, convolutional and recurrent layers Xavier's way
    averaging: float = Field(0.99, ge=0, lt=1)  # decay of the weights' moving average, per step
    workers: PositiveInt = 1  # of a cluster, which share each batch
    device: DeviceName = "auto"
    precision: Precision = "auto"
