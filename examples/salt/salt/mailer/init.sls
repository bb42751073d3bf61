{% from 'mailer/map.jinja' import mailer %}

mailer-config:
  file.managed:
    - name: {{ mailer.config }}
    - source: salt://mailer/files/mailer.toml.jinja
    - template: jinja
    - makedirs: True
    - context:
        mailer: {{ mailer | json }}

mailer:
  service.running:
    - watch:
      - file: mailer-config
