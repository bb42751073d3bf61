helmGlobals: {chartHome: .}
helmCharts:
  - {name: chart, valuesFile: envs/prod.yaml, valuesInline: {count: 4}}
