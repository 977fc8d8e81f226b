"""Fill the holes in a table of records, and say how sure each guess is."""

from bakeoff.components.tasks.task import Task

COMPLETE = Task(
    "complete",
    package=__name__,
    models={
        "repconv_rnn_ae": "RepConvRNNAE",
        "autoencoder": "Autoencoder",
        "gain": "GAIN",
        "knn": "KNN",
        "nearest": "Nearest",
        "mode": "Mode",
    },
    naive="mode",
)
