"""Rank a catalogue for each user, from their past events."""

from bakeoff.components.tasks.task import Task

RECOMMEND = Task(
    "recommend",
    package=__name__,
    models={
        "hybrid": "Hybrid",
        "birnn": "BiRNNRecommender",
        "cnn": "CNNRecommender",
        "autoencoder": "AutoencoderRecommender",
        "ncf": "NCF",
        "ease": "EASE",
        "item_knn": "ItemKNN",
        "content": "Content",
        "recent": "RecentPopularity",
        "popularity": "Popularity",
        "blend": "RankingBlend",
    },
    naive="popularity",
)
