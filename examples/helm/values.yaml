image: registry.example.org/tickets
replicas: 2
uploadLimitBytes: 10485760

database:
  host: postgresql
  user: tickets
  password: ""

resources:
  requests:
    cpu: 100m
    memory: 128Mi

ingress:
  enabled: false
  hosts: []
