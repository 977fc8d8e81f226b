# The examples. `make run` runs them here, and `bakeoff init DIR --example NAME` copies one out.
datasets:
  movies:
    task: recommend
    # 100,004 ratings by GroupLens (MovieLens ml-latest-small, 2016), for research use.
    events:
      source: example:movielens-ratings
      user: userId
      item: movieId
      rating: rating
      rating_scale: [0.5, 5]
      time: timestamp
    items:
      source: example:movielens-films
      item: movieId
      title: title
      tags: {genres: '|'}
      numbers: [year]

models:
  # Half the usual epochs, to keep the example short.
  movies-hybrid: {dataset: movies, kind: hybrid, epochs: 12}
  movies-birnn: {dataset: movies, kind: birnn, epochs: 12}
  movies-cnn: {dataset: movies, kind: cnn, epochs: 12}
  movies-autoencoder: {dataset: movies, kind: autoencoder}
  movies-ncf: {dataset: movies, kind: ncf}
  movies-ease: {dataset: movies, kind: ease}
  movies-item_knn: {dataset: movies, kind: item_knn}
  movies-content: {dataset: movies, kind: content}
  movies-recent: {dataset: movies, kind: recent}
  movies-popularity: {dataset: movies, kind: popularity}
  movies-blend: {dataset: movies, kind: blend}
