base:
  '*':
    - mailer
