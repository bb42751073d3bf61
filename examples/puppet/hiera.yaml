version: 5
hierarchy:
  - name: common
    path: common.yaml
