mailer:
  relay: smtp.example.org
  starttls: true
  password: example-only
