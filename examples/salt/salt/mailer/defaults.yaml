config: /etc/mailer/mailer.toml
relay: localhost
port: 587
user: mailer
