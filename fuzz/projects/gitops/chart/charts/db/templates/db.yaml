data:
  user: {{ .Values.auth.user }}
