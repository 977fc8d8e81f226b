"""Tell which class a picture shows."""

from bakeoff.components.tasks.task import Task

CLASSIFY = Task(
    "classify",
    package=__name__,
    models={
        "attention_cnn": "AttentionCNN",
        "cnn": "CNN",
        "resnet": "ResNet",
        "pretrained": "Pretrained",
        "majority": "Majority",
    },
    naive="majority",
)
