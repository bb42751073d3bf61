apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "tickets.labels" . | nindent 4 }}
data:
  DATABASE_URL: {{ include "tickets.databaseUrl" . | b64enc }}
  SESSION_KEY: {{ randAlphaNum 32 | b64enc }}
