{{- define "tickets.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "tickets.databaseUrl" -}}
{{- with .Values.database -}}
postgresql://{{ .user }}:{{ .password }}@{{ .host }}/tickets
{{- end }}
{{- end }}
