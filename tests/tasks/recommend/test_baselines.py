"""The closed-form models, against their definitions worked out the slow way."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.models.content import Content
from bakeoff.components.tasks.recommend.models.ease import EASE
from bakeoff.components.tasks.recommend.models.item_knn import ItemKNN
from bakeoff.components.tasks.recommend.models.recent import RecentPopularity
from tests import synthetic


def scores(model_class, corpus, **settings):
    model = model_class(model_class.Settings(old_weight=1, **settings), corpus)
    model.fit(Trial())
    return model.score(corpus.histories)


def dense(corpus):
    return corpus.histories.matrix(corpus.n_items).toarray().astype(float)


@pytest.mark.parametrize("users", [30, 200], ids=["fewer users than items", "more users"])
def test_ease_is_stecks_formula_by_either_route(tmp_path, users):
    corpus = synthetic.features(tmp_path, synthetic.events(users=users)).training
    x = dense(corpus)
    inverse = np.linalg.inv(x.T @ x + 5 * np.eye(corpus.n_items))
    weights = np.eye(corpus.n_items) - inverse / np.diag(inverse)
    np.testing.assert_allclose(scores(EASE, corpus, ridge=5), x @ weights, atol=1e-4)


def test_item_knn_adds_up_shrunk_cosines(tmp_path):
    corpus = synthetic.features(tmp_path).training
    x = dense(corpus)
    norms = np.linalg.norm(x, axis=0)
    cosines = x.T @ x / (np.outer(norms, norms) + 3)
    np.fill_diagonal(cosines, 0)
    found = scores(ItemKNN, corpus, shrinkage=3, neighbours=1000)
    np.testing.assert_allclose(found, x @ cosines, atol=1e-5)


def test_content_agrees_with_scikit_learns_tf_idf(tmp_path):
    corpus = synthetic.features(tmp_path, items=synthetic.ITEMS | {"tags": {}}).training
    vectors = TfidfVectorizer(token_pattern=r"\w+", min_df=2).fit_transform(corpus.catalogue.names)
    expected = dense(corpus) @ (vectors @ vectors.T)
    np.testing.assert_allclose(scores(Content, corpus), expected, atol=1e-4)


def test_recent_popularity_prefers_what_is_chosen_now(tmp_path):
    table = synthetic.events(planted=False)
    table.loc[table["time"] == table["time"].min(), "item"] = "old hit"
    table.loc[(table["time"] == table["time"].max()) & (table["user"] < "100"), "item"] = "new hit"
    corpus = synthetic.features(tmp_path, table, items=None).everything
    model = RecentPopularity(RecentPopularity.Settings(), corpus)
    model.fit(Trial())
    assert corpus.catalogue.ids[corpus.popularity.argmax()] == "old hit"
    assert corpus.catalogue.ids[model.score(corpus.histories)[0].argmax()] == "new hit"
