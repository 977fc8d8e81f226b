# The pipeline, the same for every project. Datasets and models are entered in params.yaml.
# Everything under data/bakeoff/ belongs to the stages.
stages:
  check:
    desc: Checks the settings, and fingerprints the code and sources for the other stages.
    cmd: bakeoff stage check
    always_changed: true
    outs:
      - data/bakeoff/_fingerprints

  fetch:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage fetch ${key}
      deps:
        - data/bakeoff/_fingerprints/fetch-${key}.json
      outs:
        - data/bakeoff/${key}/raw

  ingest:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage ingest ${key}
      params:
        - datasets.${key}
      deps:
        - data/bakeoff/_fingerprints/ingest-${key}.json
        - data/bakeoff/${key}/raw
      outs:
        - data/bakeoff/${key}/tables

  validate:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage validate ${key}
      params:
        - datasets.${key}
      deps:
        - data/bakeoff/_fingerprints/validate-${key}.json
        - data/bakeoff/${key}/tables
      outs:
        - data/bakeoff/${key}/validation.json
        - data/bakeoff/${key}/data_docs.html
        - data/bakeoff/${key}/sketch.safetensors

  features:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage features ${key}
      params:
        - datasets.${key}
      deps:
        - data/bakeoff/_fingerprints/features-${key}.json
        - data/bakeoff/${key}/tables
        - data/bakeoff/${key}/validation.json
      outs:
        - data/bakeoff/${key}/features

  train:
    foreach: ${models}
    do:
      cmd: bakeoff stage train ${key}
      params:
        - models.${key}
      deps:
        - data/bakeoff/_fingerprints/train-${key}.json
        - data/bakeoff/${item.dataset}/features
      outs:
        - data/bakeoff/${item.dataset}/models/${key}

  evaluate:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage evaluate ${key}
      params:
        - datasets.${key}
      deps:
        - data/bakeoff/_fingerprints/evaluate-${key}.json
        - data/bakeoff/${key}/raw
        - data/bakeoff/${key}/validation.json
        - data/bakeoff/${key}/features
        - data/bakeoff/${key}/models
      outs:
        - data/bakeoff/${key}/evaluation.json
        - data/bakeoff/${key}/winner.json
      metrics:
        - data/bakeoff/${key}/metrics.json
      plots:
        - data/bakeoff/${key}/leaderboard.csv:
            template: bar_horizontal_sorted
            x: validation
            y: model
        - data/bakeoff/${key}/curves:
            x: epoch
            y: validation

  refit:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage refit ${key}
      deps:
        - data/bakeoff/_fingerprints/refit-${key}.json
        - data/bakeoff/${key}/features
        - data/bakeoff/${key}/winner.json
      outs:
        - data/bakeoff/${key}/refit

  register:
    foreach: ${datasets}
    do:
      cmd: bakeoff stage register ${key}
      deps:
        - data/bakeoff/${key}/evaluation.json
        - data/bakeoff/${key}/sketch.safetensors
        - data/bakeoff/${key}/refit
      outs:
        # A mark, which `check` takes away when MLflow lacks something.
        # With `persist`, DVC then runs the stage, and does not just restore the mark.
        - data/bakeoff/${key}/registered:
            persist: true
