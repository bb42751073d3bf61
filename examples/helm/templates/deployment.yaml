apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "tickets.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tickets.labels" . | nindent 8 }}
      annotations:
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}
    spec:
      containers:
        - name: tickets
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          envFrom:
            - secretRef:
                name: {{ .Release.Name }}
          env:
            - name: UPLOAD_LIMIT_BYTES
              value: {{ .Values.uploadLimitBytes | quote }}
          resources:
            {{- toYaml .Values.resources | nindent 10 }}
