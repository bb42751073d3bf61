kind: ConfigMap
apiVersion: v1
metadata:
  labels: {{- toYaml .Values.labels | nindent 4 }}
data:
  {{- if and .Values.store.enabled (or (eq .Values.mode "a") (not .Values.labels)) }}
  image: shop:{{ .Values.image.tag }}
  {{- else if gt (int .Values.count) 1 }}
  user: {{ .Values.a.b.user }}
  {{- end }}
