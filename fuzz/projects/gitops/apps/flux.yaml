apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chart: {spec: {chart: ./gitops/chart, valuesFiles: [gitops/envs/prod.yaml]}}
  valuesFrom: [{kind: ConfigMap, name: more, valuesKey: tag, targetPath: image.tag}]
  values: {count: 3}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: more}
data: {tag: "2.0"}
