"""Encodes the attributes of users and of items as sparse rows, for models that take side inputs."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from bakeoff.components.routes.travel import Travel
from bakeoff.components.tasks.recommend.corpus import Corpus

FEWEST_SHARING = 5  # a rarer category would only be a second id
MOST_CATEGORIES = 500  # of one column


def encode_traits(table: pd.DataFrame) -> csr_array:
    """[rows, features] A category is one-hot. A number is its rank, centred, with unit variance."""
    blocks = [csr_array((len(table), 0))]
    for _, cells in table.items():
        if pd.api.types.is_numeric_dtype(cells):
            ranks = cells.rank() - cells.rank().mean()
            blocks.append(csr_array((ranks / (ranks.std() or 1)).fillna(0).to_numpy()[:, None]))
        else:
            counts = cells.value_counts().sort_index()
            common = counts[counts >= FEWEST_SHARING].nlargest(MOST_CATEGORIES).index
            rows = np.flatnonzero((codes := common.get_indexer(pd.Index(cells))) >= 0)
            blocks.append(
                csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(table), len(common)))
            )
    return csr_array(hstack(blocks, format="csr", dtype=np.float32))


def item_traits(corpus: Corpus) -> csr_array:
    """[items, features] The numbers, a place's walk to the nearest station, and the tags."""
    numbers = corpus.catalogue.attributes.select_dtypes("number")
    if corpus.atlas and len(corpus.atlas.stops):
        walks = Travel(corpus.atlas).minutes_to_a_station()[: corpus.n_items]
        numbers = numbers.assign(**{"minutes to a station": walks})
    return csr_array(hstack([encode_traits(numbers), corpus.catalogue.tags], format="csr"))
