apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  generators:
    - list: {elements: [{env: prod}]}
    - matrix: {generators: [{git: {directories: [{path: "envs/*"}]}}, {list: {elements: [{zone: a}]}}]}
  template:
    metadata: {name: "shop-{{env}}"}
    spec:
      source:
        path: gitops/chart
        helm:
          valueFiles: ["../envs/{{env}}.yaml"]
          values: "count: 2"
          parameters: [{name: "a.c[0].d", value: "x\\,y", forceString: true}]
