import numpy as np
import protocol
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix


def vectors(clocks, n_items):
    model = AlternatingLeastSquares(64, num_threads=1)
    model.user_factors, model.item_factors, seen = protocol.vectors(n_items)
    starts = np.arange(len(seen) + 1) * seen.shape[1]
    seen = csr_matrix((np.ones(seen.size), seen.ravel(), starts), (len(seen), n_items))
    for _ in range(3):
        with clocks.ranking():
            items, _ = model.recommend(np.arange(seen.shape[0]), seen, protocol.K)
        clocks.report(items)


protocol.main(vectors)
