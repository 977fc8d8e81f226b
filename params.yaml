# The examples. `bakeoff run` runs them here, and `bakeoff init DIR --example NAME` copies one out.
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

  strikes:
    task: complete
    # 19,302 reports to the FAA of aircraft that struck wildlife, by way of OpenIntro. Gaps are real.
    records:
      source: example:strikes
      categories: [opid, operator, atype, phase_of_flt, ac_mass, num_engs, time_of_day, state, effect, sky, species, birds_seen, birds_struck]
      numbers: [height, speed]
      time: date
      time_format: '%m/%d/%Y %H:%M:%S'

  digits:
    task: classify
    # 5,000 of the MNIST digits, by LeCun, Cortes and Burges.
    images: {source: example:digits, size: 28}

  pink-line:
    task: rate
    note: &simulated The stations and attractions are from Ritthipakdee and Leenawong (2025). The tourists, times and attributes are simulated and the categories model-labelled, so no figure or itinerary here is about real visits.
    events: &ratings {source: example:pink-line-ratings, user: tourist, wide: true}
    items: &places
      source: example:pink-line-places
      item: place
      title: name
      tags: {category: '|'}
      numbers: [stay, influencers, likes]
    users: &tourists {source: example:pink-line-tourists, user: tourist, categories: [party], numbers: [age]}
    places:
      category: category
      station: station
      walk: walk
      stay: stay
      opens: opens
      closes: closes
      stations: {source: example:pink-line-stations, station: code, name: name, minutes: minutes}
    split: {by: random}

  pink-line-types:
    task: profile
    note: *simulated
    events: *ratings
    items: *places
    users: *tourists
    category: category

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

  strikes-repconv_rnn_ae: {dataset: strikes, kind: repconv_rnn_ae}
  strikes-autoencoder: {dataset: strikes, kind: autoencoder}
  strikes-gain: {dataset: strikes, kind: gain}
  strikes-knn: {dataset: strikes, kind: knn}
  strikes-nearest: {dataset: strikes, kind: nearest}
  strikes-mode: {dataset: strikes, kind: mode}

  # Far fewer epochs than usual, to keep the example short.
  digits-attention_cnn: {dataset: digits, kind: attention_cnn, epochs: 5}
  digits-cnn: {dataset: digits, kind: cnn, epochs: 5}
  digits-resnet: {dataset: digits, kind: resnet, epochs: 5}
  # The paper's study of the learning rate.
  digits-rate-0_01: {dataset: digits, kind: attention_cnn, epochs: 5, preset: paper, learning_rate: 0.01}
  digits-rate-0_005: {dataset: digits, kind: attention_cnn, epochs: 5, preset: paper, learning_rate: 0.005}
  digits-rate-0_001: {dataset: digits, kind: attention_cnn, epochs: 5, preset: paper, learning_rate: 0.001}

  pink-line-ncf: {dataset: pink-line, kind: ncf}
  pink-line-bias: {dataset: pink-line, kind: bias}
  pink-line-types-mlp: {dataset: pink-line-types, kind: mlp}
  pink-line-types-paper: {dataset: pink-line-types, kind: mlp, preset: paper}
  pink-line-types-majority: {dataset: pink-line-types, kind: majority}
